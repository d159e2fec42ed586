import asyncio

import pytest
from discord.http import Route

from bot.discord import requests
from bot.discord.clients import log_in
from bot.show.protocols import ChannelError
from config.settings import Settings


async def test_timed_out_request_is_not_sent_when_its_rate_limit_ends(discord, monkeypatch):
    monkeypatch.setattr(Route, "BASE", discord.api)
    async with await log_in("A", Settings(token_a=discord.bot_a.token)) as bot:
        monkeypatch.setattr(requests, "ATTEMPT_TIMEOUT_SECONDS", 0.2)
        discord.faults.fail("429", retry_after=1)
        channel, tasks = bot.get_partial_messageable(discord.channel.id), []

        async def send():
            tasks.append(asyncio.current_task())
            await channel.send("Hello.")

        with pytest.raises(ChannelError):
            await requests.send_request(send, delay_seconds=1, timeout_seconds=0)
        await asyncio.wait(tasks)
    assert not discord.channel.messages
