"""The Discord checks of `yesand doctor`: tokens, guild membership and permissions. They are read-only."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial

import discord

from bot.discord import permissions
from bot.discord.clients import BotClient, log_in
from bot.discord.requests import send_request
from config.errors import YesandError
from config.settings import Settings
from engine.scenes.lines import ROLES, Role


@dataclass(frozen=True)
class CheckResult:
    ok: bool
    text: str


async def check_bots(settings: Settings) -> AsyncIterator[CheckResult]:
    guild_names: dict[Role, dict[int, str]] = {}
    for role in ROLES:
        try:
            bot = await log_in(role, settings)
        except YesandError as error:
            yield CheckResult(False, str(error))
            continue
        try:
            url = permissions.build_invite_url(bot.application_id or 0)
            yield CheckResult(True, f"Bot {role} is {bot.user}. Invite it: {url}")
            guild_names[role] = {}
            async for result in _check_account(bot, settings, guild_names[role]):
                yield result
        except YesandError as error:
            yield CheckResult(False, f"Bot {role} cannot list its servers. {error}")
        finally:
            await bot.close()
    if len(guild_names) == len(ROLES):
        all_guilds = guild_names["A"] | guild_names["B"]
        for guild_id, name in all_guilds.items():
            absent = [role for role in ROLES if guild_id not in guild_names[role]]
            status = (
                f"bot {absent[0]} is not in it. Open its invite link." if absent else "both bots are in it."
            )
            yield CheckResult(not absent, f"Server {name!r}: {status}")
        if not all_guilds:
            yield CheckResult(False, "Neither bot is in a server yet. Open both invite links.")


async def _check_account(
    bot: BotClient, settings: Settings, guild_names: dict[int, str]
) -> AsyncIterator[CheckResult]:
    """Yield the account's failed checks, and add each of its guilds to `guild_names`."""
    if bot.role == "A" and bot.application and bot.application.interactions_endpoint_url:
        yield CheckResult(
            False, "Bot A has an Interactions Endpoint URL, so it receives no commands. Clear it."
        )

    # The raw endpoint, since fetch_guilds discards each guild's permissions.
    after: int | None = None
    while page := await send_request(
        partial(bot.http.get_guilds, 200, after=after), settings.retry_seconds, 5
    ):
        for guild in page:
            guild_names[int(guild["id"])] = guild["name"]
            granted = discord.Permissions(int(str(guild.get("permissions", 0))))
            if missing := permissions.format_missing(granted, permissions.FOR_INVITE):
                advice = "Open its invite link again, or edit its role."
                yield CheckResult(
                    False, f"Server {guild['name']!r}: bot {bot.role} lacks {missing}. {advice}"
                )
        after = max(guild_names)
