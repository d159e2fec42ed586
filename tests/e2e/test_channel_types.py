"""Forums, voice chats, private threads and announcement channels."""

from discord import ChannelType

from tests.loopback.helpers import play_scene


async def test_each_channel_type_works_or_names_the_cause_without_a_cooldown(discord, yesand):
    await yesand.start(cooldown_seconds=600)
    moderator, user = discord.add_user("Mo", moderator=True), discord.add_user()
    forum, voice, news = (
        discord.add_channel(kind.name, type=kind)
        for kind in (ChannelType.forum, ChannelType.voice, ChannelType.news)
    )
    for channel in (forum, voice, news, discord.channel):
        response = await moderator.run_command(discord.channel, "setup channel", channel=channel)
        assert str(channel.id) in response.text
    post = discord.add_channel("post", parent=forum, owner=user)
    private = discord.add_channel(
        "private", parent=discord.channel, owner=user, members=[user, discord.bot_a]
    )

    discord.deny(voice, discord.bot_a, "connect")
    assert "Ada needs permission in this channel: Connect." in (await user.run_command(voice, "scene")).text
    assert "private thread, mention both bots" in (await user.run_command(private, "scene")).text
    for channel in (voice, post):
        assert "ordinary text channel" in (await user.run_command(channel, "duet")).text
    assert "stage is ready" in (await user.run_command(news, "duet")).text

    discord.deny(voice, discord.bot_a)
    private.members.append(discord.bot_b)
    for channel in (post, voice, private):
        assert (await play_scene(discord, channel)).channel is channel
