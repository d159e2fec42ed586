import asyncio
import re

import psutil
import pytest

from bot.store.store import Store
from tests.loopback.helpers import (
    ABORTED_TEXT,
    OPENING,
    RESULTS_TEXT,
    SHORT_SHOW,
    configure_alerts,
    export_rows,
    find_cards,
    get_lines,
    open_test_database,
    pause_at_line,
    play_scene,
    wait_for_tally,
)

SUGGESTION = "a haunted laundromat"


@pytest.fixture(autouse=True)
def _use_improv(yesand):
    yesand.settings |= {"actor": "improv", "scene_lines": 8, "profile": "light", "lease_seconds": 2}


def remove_corpus_actors(yesand):
    """Return the path and text of the removed manifest."""
    path = yesand.home / "actors" / "manifest.json"
    text = path.read_text()
    path.unlink()
    return path, text


def get_training_process(process):
    return psutil.Process(int(re.search(r"blind rounds in process (\d+)", process.log)[1]))


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def read_act(yesand, message):
    """Return the stored act that `message` belongs to, and its lines."""
    async with open_test_database(yesand) as database:
        acts = Store(database).acts
        act = await acts.find_by_message(message.channel.guild.id, message.id)
        return act, await acts.get_lines(act.id)


async def test_default_settings_play_vote_and_export_without_corpus_actors(discord, yesand):
    manifest_path, manifest = remove_corpus_actors(yesand)
    process = await yesand.start(actor=None, show_scenes=1, show_blind_rounds=1, show_puns=0)
    viv, channel = discord.add_user("Viv"), discord.channel
    mo, alert_channel = await configure_alerts(discord)
    alert_count = len(alert_channel.messages)

    viv.react(await play_scene(discord), "🧑", "🎉")
    row = await wait_for_tally(yesand, human=1, not_boring=1)
    posted = [f"{'AB'[index % 2]}: {line.content}" for index, line in enumerate(get_lines(channel))]
    assert (row["author"], row["starter"], len(posted)) == ("improv", OPENING, 8)
    assert row["transcript"] == "\n".join(posted).replace("\\", "")

    assert "Come back" in (await viv.run_command(channel, "guess")).text
    await mo.run_command(channel, "show start")
    await discord.wait_for_message(channel, RESULTS_TEXT)
    assert len(get_lines(channel)) == 16 and find_cards(channel, "still rehearsing")
    assert len(alert_channel.messages) == alert_count
    assert psutil.Process(process.pid).memory_info().rss < 400e6

    training = get_training_process(process)
    assert training.nice() == 19 and "Loaded the modern" not in process.log
    training.kill()
    await process.wait_for_log("Training for blind rounds failed. It was ended by SIGKILL")
    assert "operator's log" in (await viv.run_command(channel, "guess")).text

    manifest_path.write_text(manifest)
    response = await viv.run_command(channel, "guess")
    act, lines = await read_act(yesand, await discord.wait_for_ballot(channel, after=response))
    assert act.author in ("human", "modern")
    assert not any(line.source.startswith("routine: ") for line in lines)
    assert process.log.count("Loaded the modern") == process.log.count("blind rounds failed") == 1


@pytest.mark.parametrize("is_killed", [False, True])
async def test_background_training_ends_with_the_bots(discord, yesand, is_killed):
    remove_corpus_actors(yesand)
    process = await yesand.start(actor=None)
    training = get_training_process(process)

    if is_killed:
        process.kill()
    else:
        assert await process.stop() == 0

    await discord.wait_until(lambda: has_exited(training))
    assert "failed" not in process.log


async def test_doctor_accepts_untrained_blind_actors(yesand):
    remove_corpus_actors(yesand)
    result = await yesand.run_cli("doctor", actor=None)

    assert result.returncode == 0, result.stdout
    assert "the improv actors" in result.stdout and "modern actors are not trained yet" in result.stdout


async def test_suggestion_is_shown_exported_and_forgotten(discord, yesand):
    await yesand.start()
    viv, channel = discord.add_user("Viv"), discord.channel
    await viv.run_command(channel, "scene", first=SUGGESTION)
    ballot = await discord.wait_for_ballot(channel)
    assert SUGGESTION in find_cards(channel, "Lights up")[0].text
    assert all(line.source.startswith("routine: ") for line in (await read_act(yesand, ballot))[1])
    assert [row["starter"] for row in await export_rows(yesand)] == [SUGGESTION]

    gate = pause_at_line(discord, channel, 10)
    await viv.run_command(channel, "scene", first=OPENING)
    await discord.wait_until(lambda: gate.reached)
    await viv.run_command(channel, "forgetme")
    gate.open()

    _, stopped_lines = await read_act(yesand, await discord.wait_for_message(channel, ABORTED_TEXT))
    assert [line.text for line in stopped_lines] == ["[removed]"] * 3
    (row,) = await export_rows(yesand)
    assert row["starter"] == "[removed]"
    assert set(row["transcript"].splitlines()) == {"A: [removed]", "B: [removed]"}


async def test_show_requeues_a_suggestion_and_names_it_in_the_results(discord, yesand):
    process = await yesand.start(**SHORT_SHOW)
    mo, channel = discord.add_user("Mo", moderator=True), discord.channel
    await mo.run_command(channel, "suggest", first=SUGGESTION)
    gate = pause_at_line(discord, channel, 2, after=True)
    await mo.run_command(channel, "show start")
    await discord.wait_until(lambda: gate.reached)
    await process.stop()
    gate.open()
    _, lines = await read_act(yesand, find_cards(channel, "Lights up")[0])
    assert len(lines) == len(get_lines(channel)) < 8

    await yesand.start(**SHORT_SHOW | {"show_scenes": 2, "show_break_seconds": 2})
    mo.react(await discord.wait_for_ballot(channel), "🎉")

    assert SUGGESTION in (await discord.wait_for_message(channel, RESULTS_TEXT)).text


async def test_word_ban_stops_a_scene_on_its_suggestion(discord, yesand):
    await yesand.start()
    mo, channel = discord.add_user("Mo", moderator=True), discord.channel
    gate = pause_at_line(discord, channel, 1)
    await mo.run_command(channel, "scene", first=SUGGESTION)
    await discord.wait_until(lambda: gate.reached)
    await mo.run_command(channel, "setup ban", line=SUGGESTION)
    gate.open()

    _, lines = await read_act(yesand, await discord.wait_for_message(channel, ABORTED_TEXT))
    assert len(lines) == len(get_lines(channel)) == 2


async def test_routines_differ_across_channels_and_a_crash_resumes_the_stored_scene(discord, yesand):
    process = await yesand.start(scene_lines=4)
    viv, channel = discord.add_user("Viv"), discord.channel
    channels = [discord.add_channel(f"stage {index}") for index in range(5)]

    async def play_without_starter(channel):
        response = await discord.add_user("Al").run_command(channel, "scene")
        _, lines = await read_act(yesand, await discord.wait_for_ballot(channel, after=response))
        return lines[0].source

    sources = await asyncio.gather(*map(play_without_starter, channels))
    gate = pause_at_line(discord, channel, 2)
    await viv.run_command(channel, "scene")
    await discord.wait_until(lambda: gate.reached)
    _, stored = await read_act(yesand, find_cards(channel, "Lights up")[0])
    process.kill()
    gate.open()
    await yesand.start(scene_lines=4)
    await discord.wait_for_ballot(channel)
    sources += await asyncio.gather(*map(play_without_starter, channels))

    assert [line.content.replace("\\", "") for line in get_lines(channel)] == [line.text for line in stored]
    assert len({stored[0].source, *sources}) == 11


async def test_duet_answers_a_suggestion_as_a_line(discord, yesand):
    await yesand.start(duet_lines=4)
    viv = discord.add_user("Viv")
    await viv.run_command(discord.channel, "duet", first="dentist")
    thread = discord.channel.threads[-1]

    viv.reply(await discord.wait_for_message(thread, where=lambda message: message.content), "Will it hurt?")

    await discord.wait_for_message(thread, "our last line")
    assert len(get_lines(thread)) == 2


async def test_tagline_is_posted_exported_and_forgotten_but_never_in_a_duel(discord, yesand):
    await yesand.start(turn_timeout_seconds=80)
    viv, al, channel = discord.add_user("Viv"), discord.add_user("Al"), discord.channel
    await viv.run_command(channel, "pun", title="Jurassic Park")
    ballot = await discord.wait_for_ballot(channel)
    al.react(ballot, "🎉")
    tagline = (await wait_for_tally(yesand, not_boring=1))["tagline"]
    assert f"> *{tagline}*" in ballot.text.replace("\\", "")
    assert [list(row.items())[-1] for row in await export_rows(yesand, "puns")] == [("tagline", tagline)]

    await viv.run_command(channel, "forgetme")
    assert [row["tagline"] for row in await export_rows(yesand, "puns")] == [None]

    await al.run_command(channel, "pun", duel=True, title="Beauty and the Beast")
    assert [(await read_act(yesand, card))[0].tagline for card in find_cards(channel, "Pun duel")] == [
        None
    ] * 2
