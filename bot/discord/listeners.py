"""Gateway event handlers: reactions, which only bot A counts, and messages that mention either bot."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass

import discord

from bot.discord.adapter import DiscordPlatform
from bot.discord.clients import BotClient
from bot.discord.message_text import resolve_message_tags
from bot.discord.replies import describe_error
from bot.discord.request_gate import RequestGate
from bot.show import starters
from bot.show.access import AccessDeniedError, AccessPolicy, Request
from bot.show.audience_service import AudienceService
from bot.show.ballots.service import BallotService
from bot.show.ballots.state import ReactionChange
from bot.show.cooldowns import ExpiringKeys
from bot.show.duets import DuetService
from bot.show.messages.markdown import mention_user
from bot.show.protocols import Card, ChannelError
from bot.store.records import Reaction, generate_id
from config.errors import YesandError
from engine.scenes.lines import Role

NOTICE_TTL_SECONDS = 15  # A reply to a mention is deleted after this.
NOTICE_REPEAT_SECONDS = 3  # The minimum interval between identical error replies to one user.


def add_ballot_listeners(bot: BotClient, ballots: BallotService) -> None:
    if bot.user:
        bot.known_bot_ids.add(bot.user.id)

    def handle_reaction(event: discord.RawReactionActionEvent, added: bool) -> None:
        if event.member and event.member.bot:
            bot.known_bot_ids.add(event.user_id)
        if event.emoji.is_unicode_emoji() and event.user_id not in bot.known_bot_ids:
            reaction = Reaction(event.user_id, event.emoji.name, event.burst)
            ballots.handle_reaction(event.message_id, ReactionChange(reaction, added))

    @bot.event
    async def on_raw_reaction_add(event: discord.RawReactionActionEvent) -> None:
        handle_reaction(event, added=True)

    @bot.event
    async def on_raw_reaction_remove(event: discord.RawReactionActionEvent) -> None:
        handle_reaction(event, added=False)

    @bot.event
    async def on_raw_reaction_clear(event: discord.RawReactionClearEvent) -> None:
        ballots.handle_clear(event.message_id)

    @bot.event
    async def on_raw_reaction_clear_emoji(event: discord.RawReactionClearEmojiEvent) -> None:
        ballots.handle_clear(event.message_id, str(event.emoji))

    @bot.event
    async def on_raw_message_edit(event: discord.RawMessageUpdateEvent) -> None:
        if event.message.edited_at:  # Pinning a message also sends this event.
            ballots.handle_edit(event.message_id, event.message.edited_at.timestamp())

    @bot.event
    async def on_new_session(shard_id: int) -> None:
        ballots.handle_new_session(lambda guild_id: bot.get_shard_id(guild_id) == shard_id)

    @bot.event
    async def on_outage_end(available_id: int) -> None:
        ballots.handle_new_session(lambda guild_id: guild_id == available_id)


@dataclass
class MentionListener:
    """Each bot receives only the content of messages that mention it, so both listen. Bot B replies."""

    gate: RequestGate
    platform: DiscordPlatform
    access: AccessPolicy
    audience: AudienceService
    duets: DuetService

    def __post_init__(self) -> None:
        self._bot_ids = {role: bot.user.id for role, bot in self.platform.bots.items() if bot.user}
        self._recent_errors = ExpiringKeys()

    def attach(self, bot: BotClient) -> None:
        @bot.event
        async def on_message(message: discord.Message) -> None:
            # Ignoring bots prevents reply loops.
            if not message.guild or message.author.bot or message.webhook_id or message.is_system():
                return
            parent_id = getattr(message.channel, "parent_id", None)
            request = Request(message.guild.id, message.channel.id, message.author.id, parent_id)
            try:
                if not self.duets.is_duet_thread(request.channel_id):
                    await self._handle_mention(bot, message, request)
                elif bot.role == "B":
                    await self._handle_duet_message(message, request)
            except AccessDeniedError:
                pass
            except starters.InputRejectedError as error:
                await self._send_direct_message(message, request, str(error))
            except Exception as error:
                await self._post_error(request, describe_error(error), message.id)

    async def _handle_mention(self, bot: BotClient, message: discord.Message, request: Request) -> None:
        # A reply also pings its bot, but only a mention in the message text is a request.
        mentioned = [role for role, bot_id in self._bot_ids.items() if bot_id in message.raw_mentions]
        if mentioned and bot.role == mentioned[-1]:
            await self.gate.wait_until_open()
            raw_lines = starters.split_lines(self._extract_text(message))
            if position := await self.audience.request_scene(request, raw_lines, message_id=message.id):
                await self._post_notice(
                    request, self.audience.describe_position(request, position), message.id
                )
        elif not mentioned and message.guild and message.guild.self_role in message.role_mentions:
            await self.access.check(request)
            # Discord suggests a bot's role beside the bot, but withholds such a message's content.
            raise YesandError("That was my role, so I can't read it. Mention me myself, or use `/scene`.")

    async def _handle_duet_message(self, message: discord.Message, request: Request) -> None:
        replied_to = message.reference and message.reference.resolved
        if any(user.id == self._bot_ids["B"] for user in message.mentions):
            await self.duets.handle_line(request, message.id, self._extract_text(message))
        elif isinstance(replied_to, discord.Message) and replied_to.author.id == self._bot_ids["B"]:
            raise YesandError("Discord shows me only replies that ping me. Send that again with **@ON**.")
        elif self.duets.is_waiting_for(request):
            raise YesandError(
                "If that was for me, I missed it: use **Reply** on my last message, or mention me."
            )

    def _extract_text(self, message: discord.Message) -> str:
        """Return the message's text without the mentions of either bot."""
        bot_ids = "|".join(map(str, self._bot_ids.values()))
        return resolve_message_tags(message, re.sub(rf"<@!?(?:{bot_ids})>[,:]?", "", message.content))

    async def _send_direct_message(self, message: discord.Message, request: Request, text: str) -> None:
        nonce = generate_id()
        try:
            await self.platform.call(lambda: message.author.send(text, nonce=nonce))
        except ChannelError:  # The user accepts no direct messages. A reply would quote theirs.
            hint = (
                "I can't send you a direct message. Use `/scene` with that line, and only you see my answer."
            )
            await self._post_error(request, f"{mention_user(request.user_id)}, {hint}", reply_to=None)

    async def _post_error(self, request: Request, text: str, reply_to: int | None) -> None:
        if not self._recent_errors.get_remaining_seconds((request.user_id, text)):
            self._recent_errors.add((request.user_id, text), NOTICE_REPEAT_SECONDS)
            await self._post_notice(request, text, reply_to)

    async def _post_notice(self, request: Request, text: str, reply_to: int | None) -> None:
        channel = self.platform.get_channel(request.guild_id, request.channel_id)
        role: Role = "B" if self.platform.bots["B"].get_guild(request.guild_id) else "A"
        with suppress(ChannelError):
            notice_id = await channel.send(role, Card("", text), generate_id(), reply_to)
            await asyncio.sleep(NOTICE_TTL_SECONDS)
            await channel.delete(role, notice_id)
