from bot.store.store import Store
from tests.loopback.helpers import open_test_database


async def test_pun_is_posted_with_its_title_rated_and_not_repeated(discord, yesand):
    await yesand.start(open_ballot_seconds=3)
    viv, channel = discord.add_user("Viv"), discord.channel
    assert "The Godfather" in [one["value"] for one in await viv.autocomplete(channel, "pun", title="godf")]
    assert "brie" in [one["value"] for one in await viv.autocomplete(channel, "pun", food="bri")]
    assert "200 characters" in (await viv.run_command(channel, "pun", title="x" * 201)).text

    await viv.run_command(channel, "pun", title="the lord of the rings")
    first = await discord.wait_for_ballot(channel)
    viv.react(first, "🎉", "🤖")
    await viv.run_command(channel, "pun", title="the lord of the rings")
    second = await discord.wait_for_ballot(channel, after=first)
    await discord.wait_until(lambda: "Voting closed" in first.text)

    assert "lord of the rings" in first.text.lower()
    assert first.text.splitlines()[1] != second.text.splitlines()[1]
    assert "Tasty: 1" in first.text and "Stale: 0" in first.text


async def test_duel_names_its_writers_only_after_the_vote(discord, yesand):
    await yesand.start(blind_ballot_seconds=3, turn_timeout_seconds=80)
    viv, channel = discord.add_user("Viv"), discord.channel

    await viv.run_command(channel, "pun", duel=True, title="Beauty and the Beast")
    first, second = channel.messages
    viv.react(first, "🎉")

    assert {first.author, second.author} == set(discord.bots)
    assert not any(writer in one.text for writer in ("search", "master") for one in (first, second))
    await discord.wait_until(lambda: all("Voting closed" in one.text for one in (first, second)))
    (reveal,) = [message for message in channel.messages if "wins the duel" in message.text]
    winner = "search" if "**search**" in first.text else "master"
    assert f"The {winner} writer wins" in reveal.text


async def test_forgetme_deletes_a_submitted_title(discord, yesand):
    await yesand.start()
    viv, channel = discord.add_user("Viv"), discord.channel
    await viv.run_command(channel, "pun", title="Vivienne Quillfeather and the Piece of Mind")
    await viv.run_command(channel, "pun", title="Vivienne Quillfeather")
    await viv.run_command(channel, "pun")

    assert "2 starters" in (await viv.run_command(channel, "forgetme")).text

    async with open_test_database(yesand) as database:
        acts = Store(database).acts
        stored = [(act, await acts.get_lines(act.id)) for act in await acts.list_unfinished()]
    assert len(stored) == 3 and "Vivienne" not in str(stored)
    assert [lines[0].text == "[removed]" for _, lines in stored] == [True, True, False]


async def test_duel_on_a_substitute_title_is_explained_and_removed_as_a_whole(discord, yesand):
    await yesand.start(turn_timeout_seconds=80)
    mo, channel = discord.add_user("Mo", moderator=True), discord.channel

    response = await mo.run_command(channel, "pun", duel=True, title="千と千尋")
    await mo.run_menu(channel.messages[1], "Remove scene")

    assert ("as you typed it" in response.text, channel.messages) == (True, [])
