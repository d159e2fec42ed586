"""The loopback Discord's HTTP server on 127.0.0.1, and methods that wait for its state to change."""

import asyncio
import inspect
import json
import math
import os
import socket
import struct
import time
import traceback
from collections import deque

from aiohttp import web

from tests.loopback import interactions, rest  # noqa: F401 (importing them registers their routes)
from tests.loopback.faults import Faults, RateLimitError
from tests.loopback.models import ApiError
from tests.loopback.openapi import load_description
from tests.loopback.routing import ROUTES, Call
from tests.loopback.state import State
from tests.loopback.users import SimulatedUser

API = "/api/v10"
TIMEOUT_SECONDS = 90
TOKEN_ROUTES = ("/interactions/", "/webhooks/")
MALFORMED_CODES = (50035, 50006, 40005)


class Discord(State):
    """Use as `async with Discord() as discord`. It starts with one guild and one channel, named "stage"."""

    def __init__(self, port=0):
        super().__init__()
        self.port = port
        self.faults = Faults()
        self.acknowledge_seconds = 3.0
        self.calls = deque(maxlen=20_000)
        # Malformed requests, unknown routes and OpenAPI mismatches. A correct client causes none.
        self.violations = []
        # Called on each poll of wait_until. A hook may raise to abort the wait.
        self.poll_hooks = []
        self.guild = self.add_guild("Playhouse")
        self.channel = self.add_channel("stage")
        path = os.environ.get("YESAND_TEST_OPENAPI")
        self.description = load_description(path) if path else None

    async def __aenter__(self):
        app = web.Application(client_max_size=1024**3)
        app.router.add_get("/gateway{tail:/?}", self.gateway.handle)
        # Literal segments such as @me must be tried before the patterns that also match them.
        for method, path, handler in sorted(ROUTES, key=lambda entry: entry[1].count("{")):
            app.router.add_route(method, API + path, self._wrap_handler(path, handler))
        app.router.add_route("*", "/{tail:.*}", self._handle_unknown_route)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]
        self.api = f"http://127.0.0.1:{self.port}{API}"
        self.gateway.url = f"ws://127.0.0.1:{self.port}/gateway"
        return self

    async def __aexit__(self, *_):
        for gate in self.faults.gates:
            gate.open()
        self.gateway.close()
        await self._runner.cleanup()

    @property
    def environment(self):
        """The settings that point yesand at this server."""
        return {
            "YESAND_DISCORD_API": self.api,
            "YESAND_DISCORD_GATEWAY": self.gateway.url,
            "YESAND_TOKEN_A": self.bot_a.token,
            "YESAND_TOKEN_B": self.bot_b.token,
        }

    def add_user(self, name="Viv", *, moderator=False, bot=False):
        user = SimulatedUser(name, moderator=moderator, bot=bot, discord=self)
        self.users[user.id] = user
        return user

    def add_users(self, size):
        return [self.add_user(f"Fan {number}") for number in range(size)]

    async def wait_until(self, condition, description=None, seconds=TIMEOUT_SECONDS):
        """Wait until `condition()`, plain or async, is true, and return its value."""
        deadline = time.monotonic() + seconds
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            for watcher in self.poll_hooks:
                watcher()
            if time.monotonic() > deadline:
                raise TimeoutError(
                    f"Timed out waiting for {description or inspect.getsource(condition).strip()}"
                )
            await asyncio.sleep(0.02)

    async def wait_for_message(self, channel, containing="", *, after=None, where=lambda message: True):
        """Wait for a public bot message that contains `containing`, ignoring case."""

        def find_first():
            for message in channel.messages:
                is_new = after is None or message.id > after.id
                matches = containing.lower() in message.text.lower() and where(message)
                if is_new and message.author in self.bots and not message.loading and matches:
                    return message
            return None

        return await self.wait_until(find_first, f"a message with {containing!r} in #{channel.name}")

    async def wait_for_ballot(self, channel, *, after=None):
        """Wait until the first ballot has its 🥱 and 🎉 reactions, even if a later one gets them sooner."""
        ballot = await self.wait_for_message(
            channel,
            after=after,
            where=lambda message: "Voting closes" in message.text or self.is_seeded_ballot(message),
        )
        await self.wait_until(lambda: self.is_seeded_ballot(ballot), "the ballot's reactions")
        return ballot

    def is_seeded_ballot(self, message):
        return all(message.author in message.get_reacting_users(emoji) for emoji in "🥱🎉")

    async def wait_for_acknowledgement(self, interaction):
        def is_settled():
            late = time.time() - interaction.sent_at > self.acknowledge_seconds
            return interaction.acknowledged_after is not None or late

        await self.wait_until(is_settled)
        if interaction.acknowledged_after is None:
            raise TimeoutError(f"The application did not respond to {interaction.data}")
        return interaction

    async def wait_for_response(self, interaction):
        await self.wait_for_acknowledgement(interaction)
        return (await self.wait_until(lambda: interaction.responses, f"an answer to {interaction.data}"))[0]

    def format_transcript(self):
        used = (channel for channel in self.channels.values() if channel.history)
        return "\n".join(f"--- #{channel.name}\n{channel.format_transcript()}" for channel in used)

    def _wrap_handler(self, path, handler):
        async def respond(request):
            bot = self.find_bot(request.headers.get("Authorization", "").removeprefix("Bot "))
            call = Call(self, handler.__name__, bot, dict(request.match_info), dict(request.query))
            await call.read_body(request)
            if seconds := self.faults.get_ban_seconds():
                self.faults.banned_request_count += 1
                return web.Response(
                    status=429, text="error code: 1015", headers={"Retry-After": str(seconds)}
                )
            # discord.py parses the body only for this exact type, and takes a 429 without Via for a ban.
            headers = {"Content-Type": "application/json", "Via": "1.1 loopback"}
            await self.faults.wait_at_gates(call, after=False)
            response_body, should_reset = self._run(call, path, handler, headers)
            self.calls.append(call)
            if self.description:
                self.violations += self.description.find_violations(request.method, path, call, response_body)
            await self.faults.wait_at_gates(call, after=True)
            if should_reset and request.transport:
                reset_on_close = struct.pack("ii", 1, 0)
                request.transport.get_extra_info("socket").setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, reset_on_close
                )
                request.transport.abort()
            if response_body is None:
                del headers["Content-Type"]
                return web.Response(status=call.status, headers=headers)
            return web.Response(status=call.status, body=json.dumps(response_body).encode(), headers=headers)

        return respond

    def _run(self, call, path, handler, headers):
        try:
            if call.bot is None and not path.startswith(TOKEN_ROUTES):
                raise ApiError(401, 0, "401: Unauthorized")
            self.faults.apply_rate_limits(call, headers)
            should_reset = self.faults.inject_fault(call)
            response_body = handler(call)
        except ApiError as error:
            call.status = error.status
            if error.code in MALFORMED_CODES:
                self.violations.append(f"{call.name}: {error}")
            response_body = {"code": error.code, "message": error.message}
            if isinstance(error, RateLimitError):
                response_body |= {"retry_after": error.retry_after, "global": error.is_global}
                headers["Retry-After"] = str(math.ceil(error.retry_after))
                headers |= {"X-RateLimit-Global": "true"} if error.is_global else {}
            return response_body, False
        except Exception:
            self.violations.append(f"The loopback Discord failed on {call}:\n{traceback.format_exc()}")
            raise
        call.status = 204 if response_body is None else 201 if call.name == "create_thread" else 200
        return response_body, should_reset

    async def _handle_unknown_route(self, request):
        self.violations.append(f"The loopback Discord has no route for {request.method} {request.path}")
        raise web.HTTPNotFound
