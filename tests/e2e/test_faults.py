"""Each Discord failure in isolation, then all of them in a short seeded run."""

import pytest

from tests.benchmarks.faults import FaultRun
from tests.loopback.helpers import (
    ABORTED_TEXT,
    CLOSED_TEXT,
    CLOSING_TEXT,
    OPENING,
    configure_alerts,
    export_rows,
    find_cards,
    get_lines,
    pause_at_line,
    play_scene,
    wait_for_tally,
)


def is_line_request(call):
    return call.body.get("content")


def is_ballot_request(call):
    return "Voting closes" in str(call.body)


async def start_paused_scene(discord, channel, count=2, **options):
    gate = pause_at_line(discord, channel, count, **options)
    await discord.add_user("Viv").run_command(channel, "scene", first=OPENING)
    await discord.wait_until(lambda: gate.reached)
    return gate


async def test_transient_failures_neither_lose_nor_duplicate_messages(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    discord.faults.real_rate_limits = True
    for kind in ("reset", "503", "429"):
        for route in ("acknowledge", "add_reaction", "get_message", "list_reactions", "edit_message"):
            discord.faults.fail(kind, route)
    for kind in ("reset", "500", "503", "429"):
        discord.faults.fail(kind, when=is_line_request)
    ballot = await play_scene(discord)
    discord.add_user("Bea").react(ballot, "🧑")
    await wait_for_tally(yesand, human=1)
    clock.advance(1)
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text and not discord.faults.pending)
    assert [line.author for line in get_lines(discord.channel)] == [*discord.bots, *discord.bots]
    await wait_for_tally(yesand, human=1)


@pytest.mark.parametrize("accepted", [False, True])
async def test_sigkill_during_a_send_posts_the_line_once(discord, yesand, accepted):
    process = await yesand.start(lease_seconds=1)
    gate = await start_paused_scene(discord, discord.channel, after=accepted)
    process.kill()
    gate.open()
    await yesand.start()
    await discord.wait_for_ballot(discord.channel)
    (tally,) = await export_rows(yesand)
    posted_lines = [line.content.replace("\\", "") for line in get_lines(discord.channel)]
    assert posted_lines == [row[3:] for row in tally["transcript"].splitlines()]
    assert (len(posted_lines), len(find_cards(discord.channel, "Lights up"))) == (4, 1)


async def test_ballot_is_counted_after_a_lost_response_and_a_rejected_retry(discord, yesand):
    await yesand.start()
    discord.faults.fail("reset", when=is_ballot_request)
    discord.faults.fail("forbidden", when=is_ballot_request)
    discord.add_user("Bea").react(await play_scene(discord), "🎉")
    await wait_for_tally(yesand, not_boring=1)


async def test_ballot_posted_before_a_long_outage_is_counted(discord, yesand, clock):
    process = await yesand.start()
    gate = discord.faults.add_gate("create_message", is_ballot_request, after=True)
    await discord.add_user("Viv").run_command(discord.channel, "scene", first=OPENING)
    ballot = await discord.wait_for_message(discord.channel, "Voting closes")
    process.kill()
    gate.open()
    discord.add_user("Bea").react(ballot, "🎉")
    clock.advance(3600)
    await yesand.start()
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    assert (await wait_for_tally(yesand, not_boring=1))["recounted_late"]
    assert len(find_cards(discord.channel, "Voting clos")) == 1


async def test_votes_missed_while_disconnected_are_recovered(discord, yesand):
    await yesand.start()
    ballot, (early, late) = await play_scene(discord), discord.add_users(2)
    discord.gateway.drop(discord.bot_a)
    early.react(ballot, "🧑")
    await wait_for_tally(yesand, human=1)
    assert discord.gateway.resumes[discord.bot_a] == 1

    discord.gateway.invalidate(discord.bot_a)
    early.unreact(ballot, "🧑")
    late.react(ballot, "🤖", burst=True)
    await wait_for_tally(yesand, machine=1)


async def test_ballot_that_expired_during_an_outage_is_recounted_and_flagged(discord, yesand, clock):
    process = await yesand.start(open_ballot_seconds=60)
    ballot = await play_scene(discord)
    process.kill()
    discord.add_user("Bea").react(ballot, "🎉")
    clock.advance(100)
    await yesand.start()
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    assert (await wait_for_tally(yesand, not_boring=1))["recounted_late"]


async def test_ballot_that_closes_while_disconnected_is_flagged(discord, yesand, clock):
    process = await yesand.start(open_ballot_seconds=1)
    ballot = await play_scene(discord)
    discord.gateway.hold(discord.bot_a)
    discord.gateway.drop(discord.bot_a)
    await process.wait_for_log("Bot A lost its connection")
    discord.add_user("Bea").react(ballot, "🎉")
    clock.advance(1.5)
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    assert (await wait_for_tally(yesand, not_boring=1))["recounted_late"]


async def test_reactions_during_the_final_recount_are_ignored(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    ballot, (on_time_voter, late_voter) = await play_scene(discord), discord.add_users(2)
    on_time_voter.react(ballot, "🧑")
    await wait_for_tally(yesand, human=1)
    gate = discord.faults.add_gate("get_message", lambda _: CLOSING_TEXT in ballot.text)
    clock.advance(1)
    await discord.wait_until(lambda: gate.reached)
    on_time_voter.unreact(ballot, "🧑")
    late_voter.react(ballot, "🤖")
    await on_time_voter.run_command(
        discord.channel, "help"
    )  # Events are ordered, so its response proves that both arrived.
    gate.open()
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    assert not (await wait_for_tally(yesand, human=1))["recounted_late"]


@pytest.mark.parametrize("fault", ["lag", "resume"])
async def test_delayed_events_count_only_if_sent_before_the_close(discord, yesand, clock, fault):
    await yesand.start(open_ballot_seconds=1)
    ballot, (on_time_voter, late_voter) = await play_scene(discord), discord.add_users(2)
    with discord.gateway.delay_events(discord.bot_a):
        on_time_voter.react(ballot, "🧑")
        clock.advance(1)
        await discord.wait_until(lambda: CLOSING_TEXT in ballot.text)
        on_time_voter.unreact(ballot, "🧑")
        late_voter.react(ballot, "🤖")
        if fault == "resume":
            discord.gateway.drop(discord.bot_a)
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    assert not (await wait_for_tally(yesand, human=1))["recounted_late"]


async def test_late_reaction_listed_before_its_event_is_ignored(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    ballot, (on_time_voter, late_voter) = await play_scene(discord), discord.add_users(2)
    on_time_voter.react(ballot, "🧑")
    await wait_for_tally(yesand, human=1)
    gate = discord.faults.add_gate("get_message", lambda _: CLOSING_TEXT in ballot.text)
    clock.advance(1)
    await discord.wait_until(lambda: gate.reached)
    with discord.gateway.delay_events(discord.bot_a):
        late_voter.react(ballot, "🤖")
        gate.open()
        await discord.wait_until(lambda: "Checking" in ballot.text)
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    assert not (await wait_for_tally(yesand, human=1))["recounted_late"]


async def test_vote_with_a_lost_event_is_found_at_the_close(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    ballot, (seen_voter, missed_voter) = await play_scene(discord), discord.add_users(2)
    seen_voter.react(ballot, "🧑")
    await wait_for_tally(yesand, human=1)
    ballot.reactions["🤖", False][missed_voter.id] = missed_voter
    clock.advance(1)
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    assert not (await wait_for_tally(yesand, human=1, machine=1))["recounted_late"]


async def test_channel_error_aborts_the_scene_alerts_and_frees_the_channel(discord, yesand):
    await yesand.start()
    (_, alerts), channel = await configure_alerts(discord), discord.channel

    discord.faults.fail("automod", when=is_line_request)
    await discord.add_user("Viv").run_command(channel, "scene", first=OPENING)
    await discord.wait_for_message(alerts, "AutoMod")

    gate = await start_paused_scene(discord, channel, 1)
    discord.deny(channel, discord.bot_b, "send_messages")
    gate.open()
    await discord.wait_for_message(alerts, "permission")
    assert "Send Messages" in (await discord.add_user("Bea").run_command(channel, "scene")).text
    assert len(find_cards(channel, ABORTED_TEXT)) == 2

    discord.deny(channel, discord.bot_b)

    async def is_accepted():
        return "Send Messages" not in (await discord.add_user("Cy").run_command(channel, "scene")).text

    await discord.wait_until(is_accepted)
    await discord.wait_for_ballot(channel)


async def test_deleted_ballot_and_archived_thread_keep_their_votes(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    bea = discord.add_user("Bea")
    thread = discord.add_channel("aside", parent=discord.channel, owner=bea)
    for channel in (discord.channel, thread):
        ballot = await play_scene(discord, channel)
        bea.react(ballot, "🥱")
        await wait_for_tally(yesand, boring=1)
        if channel is thread:
            discord.update_channel(thread, archived=True)
        else:
            discord.delete(ballot)
        clock.advance(1)

    async def are_all_closed():
        return [(row["closed"], row["boring"]) for row in await export_rows(yesand)] == [(True, 1)] * 2

    await discord.wait_until(are_all_closed)
    await play_scene(discord, thread)


async def test_seeded_fault_run_violates_no_invariant(yesand):
    metrics, violations = await FaultRun(yesand, seed=7).run(faults=60, kills=2, servers=3)
    assert violations == []
    assert metrics["  equal to the reactions at the close"] >= 1
