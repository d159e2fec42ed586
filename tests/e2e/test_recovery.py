"""Recovery of acts, shows and ballots after a restart or a channel error."""

import pytest

from tests.loopback.helpers import (
    ABORTED_TEXT,
    CLOSED_TEXT,
    OPENING,
    RESULTS_TEXT,
    SHORT_SHOW,
    export_rows,
    get_lines,
    pause_at_line,
)

SLOW_SETTINGS = {"pace_min_seconds": 0.4, "pace_max_seconds": 0.4, "lease_seconds": 2}


async def test_scene_and_queue_resume_after_sigkill(discord, yesand):
    process = await yesand.start(**SLOW_SETTINGS)
    viv, channel = discord.add_user("Viv"), discord.channel
    await viv.run_command(channel, "scene", first="The first scene.", lines=10)
    await viv.run_command(channel, "scene", first="The second scene.", lines=3)
    await discord.wait_until(lambda: len(get_lines(channel)) >= 3)

    process.kill()
    await yesand.start()
    await discord.wait_for_ballot(channel, after=await discord.wait_for_ballot(channel))

    assert [line.author for line in get_lines(channel)[:10]] == list(discord.bots) * 5
    assert len(get_lines(channel)) == 13 and get_lines(channel)[10].content == "The second scene."
    assert len(channel.messages) == 13 + 4


async def test_show_resumes_after_sigterm_and_replays_the_aborted_starter(discord, yesand):
    show = {"show_scenes": 2, "show_blind_rounds": 0, "show_puns": 0, "scene_lines": 30}
    process = await yesand.start(**SLOW_SETTINGS, **show)
    channel = discord.channel
    await discord.add_user("Viv").run_command(
        channel, "suggest", first="The cake has escaped.", second="Again?"
    )
    await discord.add_user("Mo", moderator=True).run_command(channel, "show start")
    await discord.wait_until(lambda: get_lines(channel))

    assert await process.stop() == 0
    await yesand.start(**show)
    await discord.wait_for_message(channel, "The results")

    for card, times in (
        ("It's showtime", 1),
        ("We are restarting", 1),
        ("Lights up", 2),
        ("Voting closed", 1),
    ):
        assert sum(card in message.text for message in channel.messages) == times
    assert [line.content for line in get_lines(channel)[-30:-28]] == ["The cake has escaped.", "Again?"]


async def test_ballot_closes_despite_an_archived_thread_or_a_lost_permission(discord, yesand):
    process = await yesand.start(open_ballot_seconds=3)
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    alerts, lobby = discord.add_channel("alerts"), discord.add_channel("lobby")
    thread = discord.add_channel("side", parent=lobby, owner=viv)
    discord.deny(lobby, discord.bot_a, "send_messages")  # It does not apply in threads.
    await mo.run_command(channel, "setup alerts", channel=alerts)

    await viv.run_command(thread, "scene")
    archived_ballot = await discord.wait_for_ballot(thread)
    discord.update_channel(thread, archived=True)
    await viv.run_command(channel, "scene")
    hidden_ballot = await discord.wait_for_ballot(channel)
    discord.deny(channel, discord.bot_a, "view_channel")
    viv.react(hidden_ballot, "🎉")
    await process.wait_for_log("could not be closed on time")
    await discord.wait_for_message(alerts, "View Channel")
    discord.deny(channel, discord.bot_a)

    await discord.wait_until(
        lambda: "Voting closed" in archived_ballot.text and "Fun: 1" in hidden_ballot.text
    )
    assert "recounted late" in hidden_ballot.text and "recounted late" not in archived_ballot.text


async def test_blind_rounds_never_repeat_an_opening_and_report_exhaustion(discord, yesand, tmp_path):
    scripts = tmp_path / "scripts"
    scripts.mkdir()
    nouns = ("boat", "hat", "pie", "lamp", "sock")
    subjects = [f"{size} {noun}" for size in ("big", "old", "red") for noun in nouns]
    for play, subject in enumerate(subjects):
        speeches = (f"{'AB'[n % 2]}: The {subject} is {other}." for n, other in enumerate(subjects))
        (scripts / f"{play}.txt").write_text("\n".join(speeches))
    trained = await yesand.run_cli("train", scripts, profile="light")
    assert trained.returncode == 0, trained.stderr
    await yesand.start()
    viv, channel, ballot = discord.add_user("Viv"), discord.channel, None

    while "used all" not in (await viv.run_command(channel, "guess")).text:
        ballot = await discord.wait_for_ballot(channel, after=ballot)

    starts = [index for index, message in enumerate(channel.messages) if "Blind round" in message.text]
    openings = [
        (channel.messages[index + 1].content, channel.messages[index + 2].content) for index in starts
    ]
    assert openings and len(set(openings)) == len(openings)
    assert "You're on" in (await viv.run_command(channel, "scene")).text


async def start_paused_show(discord, *starters):
    """Start a show with `starters` suggested, and return the gate that holds it after its first line."""
    gate = pause_at_line(discord, discord.channel, 1)
    for starter in starters:
        await discord.add_user().run_command(discord.channel, "suggest", first=starter)
    await discord.add_user("Mo", moderator=True).run_command(discord.channel, "show start")
    await discord.wait_until(lambda: gate.reached)
    return gate


async def test_long_queued_starter_survives_a_restart_under_the_actor_that_plays_it(discord, yesand, clock):
    process = await yesand.start()
    viv, channel = discord.add_user("Viv"), discord.channel
    gate = pause_at_line(discord, channel, 1)
    for starter in (OPENING, "Is this seat taken?"):
        await viv.run_command(channel, "scene", first=starter)
    await discord.wait_until(lambda: gate.reached)
    clock.advance(20 * 60)
    process.kill()
    gate.open()

    await yesand.start(actor="modern", profile="light")

    await discord.wait_for_ballot(
        channel, after=await discord.wait_for_message(channel, "Is this seat taken?")
    )
    assert [row["author"] for row in await discord.wait_until(lambda: export_rows(yesand))] == ["modern"]


async def test_scene_is_not_finished_by_a_different_actor(discord, yesand):
    process = await yesand.start(lease_seconds=1)
    gate = pause_at_line(discord, discord.channel, 2)
    await discord.add_user("Viv").run_command(discord.channel, "scene", first=OPENING, lines=8)
    await discord.wait_until(lambda: gate.reached)
    process.kill()
    gate.open()

    await yesand.start(actor="modern", profile="light")

    await discord.wait_for_message(discord.channel, ABORTED_TEXT)
    assert await export_rows(yesand) == []


@pytest.mark.parametrize("minutes", [3, 20])
async def test_show_starter_returns_to_the_queue_after_a_long_crash(discord, yesand, clock, minutes):
    process = await yesand.start(**SHORT_SHOW)
    gate = await start_paused_show(discord, OPENING)
    process.kill()
    gate.open()
    clock.advance(minutes * 60)

    await yesand.start(**SHORT_SHOW)

    mo = discord.add_user("Mo", moderator=True)

    async def is_requeued():
        return OPENING in (await mo.run_command(discord.channel, "queue list")).text

    await discord.wait_until(is_requeued)


async def test_next_starter_plays_after_a_removal_and_a_restart(discord, yesand):
    settings = SHORT_SHOW | {"show_scenes": 2, "lease_seconds": 1}
    process = await yesand.start(**settings, show_break_seconds=600)
    (await start_paused_show(discord, OPENING, "Is this seat taken?")).open()
    ballot = await discord.wait_for_ballot(discord.channel)
    await discord.add_user("Mo", moderator=True).run_menu(ballot, "Remove scene")
    process.kill()

    await yesand.start(**settings)

    await discord.wait_for_message(discord.channel, RESULTS_TEXT)
    assert "Is this seat taken?" in [message.content for message in discord.channel.messages]


async def test_show_with_a_shortened_running_order_finishes_its_act_and_posts_results(discord, yesand):
    process = await yesand.start(**SHORT_SHOW | {"show_scenes": 3}, lease_seconds=1)
    channel = discord.channel
    gate = pause_at_line(discord, channel, 9)
    await discord.add_user("Mo", moderator=True).run_command(channel, "show start")
    await discord.wait_until(lambda: gate.reached)
    process.kill()
    gate.open()

    await yesand.start(**SHORT_SHOW)

    await discord.wait_for_message(channel, RESULTS_TEXT)
    assert len(get_lines(channel)) == 12


@pytest.mark.parametrize("backup_state", ["voting", "queued"])
async def test_guesses_on_a_revealed_round_do_not_count_after_a_restore(discord, yesand, clock, backup_state):
    process = await yesand.start(blind_ballot_seconds=1)
    viv, channel = discord.add_user("Viv"), discord.channel
    if backup_state == "queued":
        gate = pause_at_line(discord, channel, 1)
        await viv.run_command(channel, "scene", first=OPENING)
    await viv.run_command(channel, "guess")
    if backup_state == "voting":
        await discord.wait_for_ballot(channel)
    await yesand.run_cli("backup", "before.db")
    if backup_state == "queued":
        gate.open()
    ballot = await discord.wait_for_message(channel, "Who wrote it", where=discord.is_seeded_ballot)
    clock.advance(1)
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    await process.stop()
    viv.react(ballot, "🧑")

    assert (await yesand.run_cli("restore", "before.db", "--replace")).returncode == 0
    await yesand.start(blind_ballot_seconds=1)

    async def advance_until_closed():
        clock.advance(0.1)
        return [row for row in await export_rows(yesand) if row["mode"] == "blind"]

    (tally,) = await discord.wait_until(advance_until_closed)
    assert "Nobody has guessed" in (await viv.run_command(channel, "leaderboard")).text
    assert (tally["votes"], tally["recounted_late"]) == (1, True)
    assert not [row for row in await export_rows(yesand, "authors") if row["mode"] == "blind"]
