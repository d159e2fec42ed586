"""Deletion of a server's data after it removes both bots."""

from bot.store.store import Store
from tests.loopback.helpers import open_test_database, play_scene

DAY_SECONDS = 24 * 60 * 60


async def test_data_is_deleted_only_30_days_after_a_confirmed_removal(discord, yesand, clock):
    names = ("unavailable", "one bot", "invited again", "removed later", "removed")
    unavailable, one_bot, invited_again, removed_later, removed = guilds = list(map(discord.add_guild, names))
    channels = [discord.add_channel("stage", guild) for guild in guilds]
    process, moderator = await yesand.start(), discord.add_user("Mo", moderator=True)
    for channel in channels:
        await moderator.run_command(channel, "setup ban", word="turnip")
    await play_scene(discord, channels[-1])

    async def remove_bots(guild):
        for bot in discord.bots:
            discord.remove_bot(guild, bot)
        await process.wait_for_log(f"{guild.id} removed both bots")

    discord.set_available(unavailable, False)
    discord.remove_bot(one_bot, discord.bot_a)
    await remove_bots(invited_again)
    await remove_bots(removed)
    clock.advance(DAY_SECONDS)
    await remove_bots(removed_later)
    discord.invite_bot(invited_again, discord.bot_b)
    await process.wait_for_log("invited a bot again")
    assert "deleted" not in process.log

    clock.advance(29 * DAY_SECONDS + 1)
    discord.remove_bot(discord.guild, discord.bot_a)  # Any change of membership starts a check.
    await process.wait_for_log("expired and was deleted")
    async with open_test_database(yesand) as database:
        removal_times = await Store(database).guilds.get_removal_times()
    assert {guild_id: bool(removed_at) for guild_id, removed_at in removal_times.items()} == {
        unavailable.id: False,
        one_bot.id: False,
        invited_again.id: False,
        removed_later.id: True,
    }

    for bot in discord.bots:
        discord.invite_bot(removed, bot)
    assert "turnip" not in (await moderator.run_command(channels[-1], "setup view")).text
