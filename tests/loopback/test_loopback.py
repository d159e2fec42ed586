"""The loopback Discord, checked with plain discord.py clients so that other tests can trust it."""

import asyncio
import io

import aiohttp
import discord as dpy
import pytest
from discord import app_commands
from yarl import URL

from tests.loopback.users import ClientValidationError


class Client(dpy.AutoShardedClient):
    def __init__(self, **options):
        no_mentions = dpy.AllowedMentions.none()
        super().__init__(
            intents=dpy.Intents.default(), allowed_mentions=no_mentions, guild_ready_timeout=0.2, **options
        )
        self.tree = app_commands.CommandTree(self)
        self.received, self.reactions = [], []

    async def before_identify_hook(self, shard_id, *, initial=False):
        pass

    async def on_message(self, message):
        self.received.append(message.content)

    async def on_raw_reaction_add(self, event):
        self.reactions.append((str(event.emoji), event.burst))


@pytest.fixture
async def connect(discord, monkeypatch):
    monkeypatch.setattr(dpy.http.Route, "BASE", discord.api)
    monkeypatch.setattr(dpy.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", URL(discord.gateway.url))
    running = []

    async def connect(bot, **options):
        client = Client(**options)
        await client.login(bot.token)
        running.append((client, asyncio.create_task(client.connect())))
        await discord.wait_until(client.is_ready)
        return client

    yield connect
    for client, task in running:
        await client.close()
        await task


@pytest.fixture
async def client(discord, connect):
    return await connect(discord.bot_a)


@pytest.fixture
def channel(discord, client):
    return client.get_partial_messageable(discord.channel.id)


async def test_commands_autocomplete_menus_buttons_and_files(discord, client):
    group = app_commands.Group(name="show", description="Shows")

    class Again(dpy.ui.View):
        @dpy.ui.button(label="Again")
        async def again(self, interaction, _):
            await interaction.response.edit_message(content="Pressed", view=None)

    @group.command()
    async def start(interaction, channel: dpy.TextChannel, host: dpy.Member, zone: str):
        await interaction.response.defer(ephemeral=True)
        text = f"{channel.name} {host.name} {zone} {interaction.permissions.manage_guild}"
        await interaction.edit_original_response(
            content=text, attachments=[dpy.File(io.BytesIO(b"a,b"), "votes.csv")], view=Again()
        )

    @start.autocomplete("zone")
    async def zones(_, query):
        return [app_commands.Choice(name=f"{query}ope", value="Europe")]

    @client.tree.context_menu(name="Quote")
    async def quote(interaction, message: dpy.Message):
        await interaction.response.send_message(message.content)

    client.tree.add_command(group)
    await client.tree.sync()
    mo = discord.add_user("Mo", moderator=True)

    response = await mo.run_command(
        discord.channel, "show start", channel=discord.channel, host=mo, zone="UTC"
    )
    assert (response.text, response.ephemeral, response.files) == (
        "stage Mo UTC True",
        True,
        {"votes.csv": b"a,b"},
    )
    assert (await mo.click(response, "Again")).text == "Pressed"
    assert (await mo.autocomplete(discord.channel, "show start", zone="Eur"))[0]["name"] == "Europe"
    assert (await mo.run_menu(mo.send_message(discord.channel, "Hello"), "Quote")).text == "Hello"
    with pytest.raises(ClientValidationError, match="host"):
        await mo.run_command(discord.channel, "show start", channel=discord.channel, zone="UTC")


async def test_late_acknowledgement_is_rejected(discord, client):
    error_codes = []

    @client.tree.command()
    async def slow(interaction):
        await asyncio.sleep(0.1)
        with pytest.raises(dpy.NotFound) as error:
            await interaction.response.defer()
        error_codes.append(error.value.code)

    await client.tree.sync()
    discord.acknowledge_seconds = 0.05
    with pytest.raises(TimeoutError, match="did not respond"):
        await discord.add_user().run_command(discord.channel, "slow")
    assert await discord.wait_until(lambda: error_codes) == [10062]


async def test_bot_receives_content_only_when_mentioned(discord, client, channel):
    viv = discord.add_user()
    own = discord.messages[(await channel.send("Mine")).id]
    viv.send_message(discord.channel, "Chatter")
    viv.send_message(discord.channel, f"{discord.bot_a.mention} hi")
    viv.reply(own, "Pinging")
    viv.reply(own, "Silent", ping=False)
    await discord.wait_until(lambda: len(client.received) == 5)
    assert client.received == ["Mine", "", f"{discord.bot_a.mention} hi", "Pinging", ""]


async def test_reactions_are_paginated_and_burst_reactions_listed_separately(discord, channel):
    sent = await channel.send("Vote")
    voters = discord.add_users(230)
    for voter in voters:
        voter.react(discord.messages[sent.id], "🎉", burst=voter in voters[:3])
    (reaction,) = (await sent.fetch()).reactions
    assert len({user.id async for user in reaction.users()}) == 227
    assert len([user async for user in reaction.users(type=dpy.ReactionType.burst)]) == 3


async def test_nonce_survives_a_reset_but_not_a_deletion(discord, channel):
    discord.faults.fail("reset")
    with pytest.raises(aiohttp.ClientError):
        await channel.send("Once", nonce="n")
    sent = await channel.send("Once", nonce="n")
    assert [message.id for message in discord.channel.messages] == [sent.id]
    await sent.delete()
    with pytest.raises(dpy.NotFound):
        await channel.send("Once", nonce="n")


@pytest.mark.parametrize(("kind", "raised"), [("429", None), ("500", None), ("503", 503), ("automod", 400)])
async def test_injected_failures(discord, channel, kind, raised):
    discord.faults.fail(kind)
    (outcome,) = await asyncio.gather(channel.send("Hello"), return_exceptions=True)
    assert getattr(outcome, "status", None) == raised
    assert len(discord.channel.messages) == (raised is None)


async def test_rate_limit_buckets_delay_reactions(discord, channel):
    discord.faults.real_rate_limits = True
    sent = await channel.send("Vote")
    started = asyncio.get_running_loop().time()
    await asyncio.gather(*map(sent.add_reaction, "🧑🤖🥱🎉"))
    assert asyncio.get_running_loop().time() - started >= 0.75
    assert discord.is_seeded_ballot(discord.messages[sent.id])


async def test_size_permission_and_mention_violations_are_recorded(discord, client, channel):
    with pytest.raises(dpy.HTTPException, match="2000"):
        await channel.send("x" * 2001)
    await channel.send("@everyone", allowed_mentions=dpy.AllowedMentions.all())
    assert discord.violations.pop() and discord.unsafe_mentions.pop()
    discord.deny(discord.channel, discord.bot_a, "send_messages")
    with pytest.raises(dpy.Forbidden):
        await channel.send("Hello")
    cached = client.get_channel(discord.channel.id)
    await discord.wait_until(lambda: not cached.permissions_for(cached.guild.me).send_messages)


async def test_posting_reopens_an_archived_thread(discord, client):
    thread = await client.get_channel(discord.channel.id).create_thread(
        name="Duet", type=dpy.ChannelType.public_thread
    )
    sent = await thread.send("Hello")
    discord.update_channel(discord.channel.threads[0], archived=True)
    with pytest.raises(dpy.HTTPException, match="archived"):
        await sent.add_reaction("🎉")
    await thread.send("Again")
    assert not discord.channel.threads[0].archived


@pytest.mark.parametrize(("disconnect", "replayed"), [("drop", [("🎉", True)]), ("invalidate", [])])
async def test_resume_replays_events_and_identify_does_not(discord, client, disconnect, replayed):
    viv = discord.add_user()
    message = viv.send_message(discord.channel, "Vote")
    getattr(discord.gateway, disconnect)(discord.bot_a)
    viv.react(message, "🎉", burst=True)
    await discord.wait_until(lambda: discord.gateway.get_sessions(discord.bot_a))
    viv.react(message, "🥱")
    await discord.wait_until(lambda: ("🥱", False) in client.reactions)
    assert client.reactions[:-1] == replayed


async def test_each_shard_receives_its_own_guilds(discord, connect):
    second = discord.add_guild("Annex")
    clients = [await connect(discord.bot_b, shard_count=2, shard_ids=[shard]) for shard in (0, 1)]
    assert [[guild.id for guild in client.guilds] for client in clients] == [[discord.guild.id], [second.id]]
    assert len([guild async for guild in clients[0].fetch_guilds()]) == 2
