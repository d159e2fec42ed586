"""The gateway: sessions, shards, intents, resuming and injected disconnects."""

import asyncio
import json
import time
from collections import Counter, deque
from compression.zstd import ZstdCompressor
from contextlib import contextmanager, suppress

from aiohttp import WSMsgType, web
from discord import Intents

from tests.loopback import payloads
from tests.loopback.models import generate_snowflake

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11
PRIVILEGED = Intents(members=True, presences=True, message_content=True).value
RESUMABLE_SECONDS = 60
REPLAYABLE_EVENTS = 10_000


class Connection:
    """One WebSocket. Frames are queued, so that state changes need not await."""

    def __init__(self, socket, compression):
        self.socket = socket
        # One zstd stream spans the connection, and is flushed after each message.
        self.compressor = ZstdCompressor() if compression == "zstd-stream" else None
        self.send_queue = asyncio.Queue()
        self.stalled = False

    def send(self, op, data=None):
        self.send_queue.put_nowait(json.dumps({"op": op, "d": data}))

    def close(self, code):
        self.send_queue.put_nowait(code)

    async def write(self):
        with suppress(ConnectionError):
            while isinstance(frame := await self.send_queue.get(), str):
                while self.stalled:
                    await asyncio.sleep(0.02)
                if self.compressor:
                    await self.socket.send_bytes(
                        self.compressor.compress(frame.encode(), ZstdCompressor.FLUSH_BLOCK)
                    )
                else:
                    await self.socket.send_str(frame)
            await self.socket.close(code=frame)


class Session:
    def __init__(self, bot, identify, connection):
        self.id = str(generate_snowflake())
        self.bot = bot
        self.intents = Intents._from_value(identify["intents"])
        self.shard, self.shard_count = identify.get("shard") or (0, 1)
        self.connection = connection
        self.detached_at = None
        self.sequence = 0
        self.sent = deque(maxlen=REPLAYABLE_EVENTS)

    def serves_guild(self, guild):
        return self.bot in guild.bots and (guild.id >> 22) % self.shard_count == self.shard

    def dispatch(self, event, data):
        self.sequence += 1
        frame = json.dumps({"op": DISPATCH, "t": event, "s": self.sequence, "d": data})
        self.sent.append((self.sequence, frame))
        if self.connection:
            self.connection.send_queue.put_nowait(frame)

    def detach(self):
        self.connection, self.detached_at = None, time.monotonic()


class Gateway:
    def __init__(self, discord):
        self.discord = discord
        self.url = None
        self.heartbeat_seconds = 41.25
        self.sessions = {}
        self.held = set()
        self.identifies, self.resumes, self.heartbeats = Counter(), Counter(), Counter()
        self._connections = set()
        self._recorded_events, self._is_delivering = None, True

    def get_sessions(self, bot, guild=None):
        return [
            session
            for session in self.sessions.values()
            if session.bot is bot and session.connection and (guild is None or session.serves_guild(guild))
        ]

    def publish(self, guild, intent, event, build_payload, bots=None):
        if self._recorded_events is not None:
            self._recorded_events.append((guild, intent, event, build_payload, bots))
        if not (self._is_delivering and guild.available):
            return
        for session in list(self.sessions.values()):
            if session.detached_at and time.monotonic() - session.detached_at > RESUMABLE_SECONDS:
                del self.sessions[session.id]
            elif session.serves_guild(guild) and (bots is None or session.bot in bots):
                is_subscribed = intent is None or getattr(session.intents, intent)
                if is_subscribed:
                    session.dispatch(event, build_payload(session.bot))

    @contextmanager
    def record_events(self, *, deliver=True):
        """Yield a list of the events published in the block. Unless `deliver`, they are dropped."""
        self._recorded_events, self._is_delivering = [], deliver
        try:
            yield self._recorded_events
        finally:
            self._recorded_events, self._is_delivering = None, True

    def replay_events(self, events):
        """Publish recorded `events` with new sequence numbers, as Discord does when it repeats one."""
        for event in events:
            self.publish(*event)

    def drop(self, bot, code=4000):
        """Close the bot's sockets. After 4000 it may resume; 4004 (bad token) is fatal."""
        for session in self.get_sessions(bot):
            session.connection.close(code)
            session.detach()

    def invalidate(self, bot):
        """Delete the bot's sessions, so that it identifies again and no events are replayed."""
        for session in [session for session in self.sessions.values() if session.bot is bot]:
            del self.sessions[session.id]
            if session.connection:
                session.connection.send(INVALID_SESSION, False)

    def hold(self, bot):
        """Leave the bot's next identify or resume unanswered until `release`."""
        self.held.add(bot)

    def release(self, bot):
        self.held.discard(bot)

    @contextmanager
    def delay_events(self, bot):
        """Buffer the bot's events until the block exits. REST requests are unaffected."""
        connections = [session.connection for session in self.get_sessions(bot)]
        for connection in connections:
            connection.stalled = True
        try:
            yield
        finally:
            for connection in connections:
                connection.stalled = False

    def close(self):
        for connection in self._connections:
            connection.close(1001)

    async def handle(self, request):
        socket = web.WebSocketResponse(compress=False, timeout=1)
        await socket.prepare(request)
        connection = Connection(socket, request.query.get("compress"))
        self._connections.add(connection)
        tasks = [asyncio.create_task(connection.write())]
        connection.send(HELLO, {"heartbeat_interval": int(self.heartbeat_seconds * 1000)})
        try:
            async for frame in socket:
                if frame.type is not WSMsgType.TEXT:
                    break
                packet = frame.json()
                if packet["op"] == HEARTBEAT:
                    self.heartbeats.update(session.bot for session in self._get_sessions_on(connection))
                    connection.send(HEARTBEAT_ACK)
                elif packet["op"] in (IDENTIFY, RESUME):
                    tasks.append(
                        asyncio.create_task(self._authenticate(connection, packet["op"], packet["d"]))
                    )
        finally:
            self._connections.discard(connection)
            for task in tasks:
                task.cancel()
            for session in self._get_sessions_on(connection):
                session.detach()
        return socket

    def _get_sessions_on(self, connection):
        return [session for session in self.sessions.values() if session.connection is connection]

    async def _authenticate(self, connection, op, data):
        bot = self.discord.find_bot(data["token"])
        while bot in self.held:
            await asyncio.sleep(0.02)
        if bot is None:
            connection.close(4004)
        elif op == RESUME:
            self._resume(connection, bot, data)
        elif data["intents"] & PRIVILEGED:
            connection.close(4014)
        else:
            self._identify(connection, bot, data)

    def _identify(self, connection, bot, data):
        session = Session(bot, data, connection)
        self.sessions[session.id] = session
        self.identifies[bot] += 1
        guilds = [guild for guild in self.discord.guilds if session.serves_guild(guild)]
        ready = {
            "v": 10,
            "user": payloads.build_account(bot),
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "session_id": session.id,
            "resume_gateway_url": self.url,
            "shard": [session.shard, session.shard_count],
            "application": {"id": str(bot.id), "flags": 0},
        }
        session.dispatch("READY", ready)
        for guild in guilds:
            if guild.available:
                session.dispatch("GUILD_CREATE", payloads.build_guild_create(guild, bot))

    def _resume(self, connection, bot, data):
        session = self.sessions.get(data["session_id"])
        last_sequence = data["seq"] or 0
        if session is None or session.sequence - last_sequence > len(session.sent):
            connection.send(INVALID_SESSION, False)
            return
        self.resumes[bot] += 1
        session.connection, session.detached_at = connection, None
        for sequence, frame in session.sent:
            if sequence > last_sequence:
                connection.send_queue.put_nowait(frame)
        session.dispatch("RESUMED", {})
