import asyncio
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.show.ballots.state import Ballot, BallotState, ReactionChange
from bot.store.records import Act, Reaction

FUN, BORING = Reaction(1, "🎉"), Reaction(2, "🥱")


def create_ballot(state):
    """Return a ballot that has made the valid transitions from POSTING to `state`."""
    act = Act(guild_id=1, channel_id=1, kind="open", author="classic", length=4, closes_at=time.time() + 600)
    ballot = Ballot(act)
    steps = [
        lambda: ballot.open(10),
        ballot.begin_closing,
        lambda: ballot.handle_edit(100.0),
        ballot.finish_closing,
    ]
    for step in [*steps[:1], ballot.cancel] if state is BallotState.CANCELLED else steps:
        if ballot.state is not state:
            step()
    assert ballot.state is state
    return ballot


@pytest.mark.parametrize("state", BallotState)
@pytest.mark.parametrize(
    ("method", "arguments", "valid_states"),
    [
        ("open", [10], {"POSTING"}),
        ("reschedule", [0], {"POSTING", "OPEN"}),
        ("begin_closing", [], {"OPEN"}),
        ("finish_closing", [], {"CLOSING", "SEALED"}),
    ],
)
def test_invalid_transition_raises_and_keeps_the_state(state, method, arguments, valid_states):
    ballot = create_ballot(state)
    if state.name in valid_states:
        getattr(ballot, method)(*arguments)
        assert (ballot.state is state) == (method == "reschedule")
    else:
        with pytest.raises(RuntimeError, match=state.name):
            getattr(ballot, method)(*arguments)
        assert ballot.state is state


@pytest.mark.parametrize("state", BallotState)
def test_reaction_counts_only_between_posting_and_the_seal(state):
    ballot = create_ballot(state)
    expected = state in (BallotState.OPEN, BallotState.CLOSING)
    assert ballot.handle_reaction(ReactionChange(FUN, True)) == expected
    assert not ballot.handle_reaction(ReactionChange(Reaction(1, "⭐"), True))
    with ballot.take_pending() as pending:
        assert pending == ({FUN: True} if expected else {})


def test_edit_before_the_deadline_does_not_seal():
    ballot = create_ballot(BallotState.OPEN)
    ballot.handle_edit(100.0)
    assert ballot.state is BallotState.OPEN


def test_failed_write_restores_its_batch_under_newer_changes():
    ballot = create_ballot(BallotState.OPEN)
    for reaction in (FUN, BORING):
        ballot.handle_reaction(ReactionChange(reaction, True))
    with pytest.raises(OSError, match="disk full"), ballot.take_pending():
        ballot.handle_reaction(ReactionChange(FUN, False))
        raise OSError("disk full")
    with ballot.take_pending() as pending:
        assert pending == {FUN: False, BORING: True}


async def test_reschedule_and_cancel_wake_waiters():
    open_ballot, posting_ballot = create_ballot(BallotState.OPEN), create_ballot(BallotState.POSTING)
    waiters = asyncio.gather(open_ballot.wait_until_due(), posting_ballot.wait_until_posted())
    await asyncio.sleep(0)
    assert not waiters.done()
    open_ballot.reschedule(time.time())
    posting_ballot.cancel()
    await asyncio.wait_for(waiters, 60)


async def test_wait_for_edit_ignores_the_event_of_an_earlier_edit():
    ballot = create_ballot(BallotState.SEALED)
    assert await ballot.wait_for_edit(100.0005, timeout_seconds=0)
    assert not await ballot.wait_for_edit(101.0, timeout_seconds=0)


@settings(derandomize=True)
@given(st.sets(st.integers(0, 4)), st.lists(st.integers(0, 4)), st.integers(0, 10))
def test_rewind_recovers_the_reactions_at_the_seal_from_any_later_listing(voters, toggles, listing_index):
    ballot = create_ballot(BallotState.SEALED)
    snapshots = [{Reaction(voter, "🎉") for voter in voters}]
    for reaction in (Reaction(voter, "🎉") for voter in toggles):
        ballot.handle_reaction(ReactionChange(reaction, reaction not in snapshots[-1]))
        snapshots.append(snapshots[-1] ^ {reaction})
    assert ballot.rewind_to_seal(snapshots[min(listing_index, len(toggles))], set()) == snapshots[0]


@settings(derandomize=True)
@given(st.lists(st.booleans()), st.booleans())
def test_stored_reaction_survives_any_events_after_the_seal(events, is_listed):
    ballot = create_ballot(BallotState.SEALED)
    for added in events:
        ballot.handle_reaction(ReactionChange(FUN, added))
    assert ballot.rewind_to_seal({FUN} if is_listed or not events else set(), {FUN}) == {FUN}
