"""Every request is attributed to its sender, and refusals are private."""

import pytest

from engine.content.filter import ContentFilter
from tests.loopback.helpers import OPENING, configure_alerts, find_cards, get_lines, pause_at_line, play_scene

REJECTED_TEXT = "What the fuck"


async def test_every_act_and_show_names_its_requester(discord, yesand):
    await yesand.start(show_scenes=0, show_blind_rounds=0, show_puns=0)
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    for command, options in (("pun", {"title": "Top Gun"}), ("pun", {}), ("guess", {}), ("scene", {})):
        response = await viv.run_command(channel, command, **options)
        first_message = await discord.wait_for_message(channel, after=response)
        await discord.wait_for_ballot(channel, after=response)
        assert viv.mention in first_message.text
    await mo.run_command(channel, "show start")
    assert mo.mention in (await discord.wait_for_message(channel, "showtime")).text


async def test_picker_of_a_message_is_shown_logged_and_covered_by_a_ban(discord, yesand):
    await yesand.start()
    (mo, alerts), channel = await configure_alerts(discord), discord.channel
    author, picker = discord.add_users(2)
    gate = pause_at_line(discord, channel, 1)
    await author.run_command(channel, "scene", first=OPENING)
    await picker.run_menu(author.send_message(channel, "Is this seat taken?"), "Start a scene")
    assert picker.mention in (await mo.run_command(channel, "queue list")).text

    await mo.run_command(channel, "setup ban", user=picker)
    assert "Nothing is waiting" in (await mo.run_command(channel, "queue list")).text
    assert picker.mention in (await discord.wait_for_message(alerts, "removed")).text
    gate.open()

    await mo.run_command(channel, "setup unban", user=picker)
    await picker.run_menu(author.send_message(channel, "The soup is cold."), "Start a scene")
    line = await discord.wait_for_message(channel, "The soup is cold.")
    introduction = find_cards(channel, "Lights up")[-1]
    response = await mo.run_menu(line, "Remove scene")
    log_entry = await discord.wait_for_message(alerts, after=response)
    for message in (introduction, response, log_entry):
        assert picker.mention in message.text and author.mention in message.text
    assert mo.mention in log_entry.text and "soup" not in log_entry.text


async def test_queue_remove_is_logged(discord, yesand):
    await yesand.start()
    (mo, alerts), viv, channel = await configure_alerts(discord), discord.add_user("Viv"), discord.channel
    await viv.run_command(channel, "suggest", first=OPENING)
    (choice,) = await mo.autocomplete(channel, "queue remove", id="")
    await mo.run_command(channel, "queue remove", id=choice["value"])
    log_entry = await discord.wait_for_message(alerts, "removed")
    assert mo.mention in log_entry.text and viv.mention in log_entry.text


async def test_spoiler_is_never_posted(discord, yesand):
    await yesand.start()
    viv, channel, text = discord.add_user("Viv"), discord.channel, "It was ||the butler|| all along"
    multiline = viv.send_message(channel, "Guess who: ||it was\nthe butler\nall along||")
    responses = [await viv.run_menu(multiline, "Start a scene")]
    for command, option in (("scene", "first"), ("suggest", "first"), ("duet", "first"), ("pun", "title")):
        responses.append(await viv.run_command(channel, command, **{option: text}))
    assert all("spoiler" in response.text for response in responses)
    viv.send_message(channel, f"{discord.bot_a.mention} {text}")
    await discord.wait_for_message(discord.get_dm_channel(viv), "spoiler")
    assert {message.author for message in channel.messages} == {viv}


@pytest.mark.parametrize("location", ["mention", "duet"])
async def test_refusal_is_sent_verbatim_by_direct_message(discord, yesand, location):
    await yesand.start(cooldown_seconds=600)
    viv, channel = discord.add_user("Viv"), discord.channel
    await viv.run_command(channel, "duet")  # Also starts the cooldown, which must not hide the refusal.
    channel = channel.threads[0] if location == "duet" else channel
    direct_messages = discord.get_dm_channel(viv)

    for count, text in enumerate(
        (REJECTED_TEXT, f"One\nTwo\n{REJECTED_TEXT} {'x' * 300}", "x" * 301), start=1
    ):
        viv.send_message(channel, f"{discord.bot_b.mention} {text}")
        await discord.wait_until(lambda count=count: len(direct_messages.messages) == count)

    assert [message.text for message in direct_messages.messages[:2]] == [
        ContentFilter().get_refusal_reason(REJECTED_TEXT)
    ] * 2
    assert "300 characters" in direct_messages.messages[2].text
    assert all("A duet" in message.text for message in channel.messages if message.author.bot)


async def test_closed_direct_messages_get_a_notice_that_quotes_nothing(discord, yesand):
    await yesand.start()
    viv, channel = discord.add_user("Viv"), discord.channel
    viv.accepts_direct_messages = False
    viv.send_message(channel, f"{discord.bot_b.mention} {REJECTED_TEXT}")
    notice = await discord.wait_for_message(channel)
    assert notice.reply_to is None and "/scene" in notice.text
    assert not any(word in notice.text for word in ("profanity", "fuck", "can't play"))


async def test_declined_pun_title_stays_out_of_the_channel(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    viv, channel = discord.add_user("Viv"), discord.channel
    for title in ("Schindler's List", REJECTED_TEXT):
        assert (await viv.run_command(channel, "pun", title=title)).ephemeral
    assert "Zzxqv" in (await viv.run_command(channel, "pun", title="Zzxqv")).text
    ballot = await play_scene(discord)
    clock.advance(1)
    await discord.wait_until(lambda: "Voting closed" in ballot.text)
    cards = [message.text for message in channel.messages if message not in get_lines(channel)]
    assert not [text for text in cards if any(word in text for word in ("Schindler", "fuck", "Zzxqv"))]
