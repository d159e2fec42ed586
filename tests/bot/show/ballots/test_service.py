"""The ballot lifecycle against a real database and an in-memory channel that can fail on demand."""

import time
from collections import Counter, defaultdict

import pytest

from bot.show.alerts import AlertService
from bot.show.ballots import closing
from bot.show.ballots.counting import get_pause_seconds
from bot.show.ballots.service import BallotService
from bot.show.ballots.state import ReactionChange
from bot.show.guild_config import GuildConfigService
from bot.show.protocols import ChannelError, MessageBlockedError, MessageDeletedError
from bot.store.database import open_database
from bot.store.records import Act, Reaction
from bot.store.store import Store
from config.settings import Settings
from engine.scenes.lines import Line

MESSAGE_ID = 10


class FakeChat:
    """A ChatPlatform with one channel. `errors[method]` holds the errors that its next calls raise."""

    def __init__(self):
        self.reactions, self.cards, self.errors, self.calls = set(), [], defaultdict(list), Counter()
        self.session_start = 0
        self.on_edit = lambda edited_at: self.ballots.handle_edit(MESSAGE_ID, edited_at)

    def get_channel(self, guild_id, channel_id):
        return self

    def get_session_start(self):
        return self.session_start

    def react(self, user_id, emoji):
        self.reactions.add(Reaction(user_id, emoji))
        self.ballots.handle_reaction(MESSAGE_ID, ReactionChange(Reaction(user_id, emoji), True))

    async def send(self, role, card, nonce, reply_to=None):
        self._record_call("send")
        self.cards.append(card)
        return MESSAGE_ID

    async def find_messages(self, role, since, card):
        return []

    async def edit(self, role, message_id, card):
        self._record_call("edit")
        self.cards.append(card)
        self.on_edit(edited_at := time.time())
        return edited_at

    async def add_reaction(self, message_id, emoji):
        self._record_call("add_reaction")

    async def list_reactions(self, message_id, *_):
        self._record_call("list_reactions")
        return set(self.reactions)

    def _record_call(self, method):
        self.calls[method] += 1
        if self.errors[method]:
            raise self.errors[method].pop(0)


@pytest.fixture
async def chat(database_url):
    settings = Settings(database_url=database_url, retry_seconds=0.001, partner_wait_seconds=2)
    async with open_database(settings) as database:
        chat = FakeChat()
        chat.store = store = Store(database)
        chat.act = Act(guild_id=1, channel_id=1, kind="open", author="classic", length=1, state="playing")
        await store.acts.add(chat.act, [Line("A", "Hello.")])
        alerts = AlertService(settings, chat, GuildConfigService(store, chat))
        chat.ballots = BallotService(settings, store, chat, alerts)
        yield chat
        await chat.ballots.stop()


async def close_ballot(chat):
    """Close the ballot, and return its stored (recounted_late, fun count, boring count)."""
    await chat.ballots.close_early(chat.act.id)
    await chat.ballots.wait_until_announced(chat.act.id)
    act, votes = await chat.store.acts.get(chat.act.id), await chat.store.votes.count_votes(chat.act.id)
    assert (act.state, act.result_owed) == ("closed", False)
    return act.recounted_late, votes.fun, votes.boring


async def test_close_counts_reactions_up_to_the_edit_event(chat):
    def react_around_the_event(edited_at):
        chat.react(1, "🎉")
        chat.ballots.handle_edit(MESSAGE_ID, edited_at)
        chat.react(2, "🥱")

    await chat.ballots.open(chat.act)
    chat.on_edit = react_around_the_event
    assert await close_ballot(chat) == (False, 1, 0)
    assert "Fun: 1" in chat.cards[-1].text


async def test_close_finds_a_reaction_that_had_no_event(chat):
    await chat.ballots.open(chat.act)
    chat.reactions.add(Reaction(1, "🥱"))
    assert await close_ballot(chat) == (False, 0, 1)


async def test_close_is_flagged_if_the_edit_event_times_out(chat, monkeypatch):
    monkeypatch.setattr(closing, "EDIT_EVENT_TIMEOUT_SECONDS", 0)
    await chat.ballots.open(chat.act)
    chat.on_edit = lambda _: None
    chat.react(1, "🎉")
    assert await close_ballot(chat) == (True, 1, 0)


async def test_close_is_flagged_if_the_session_started_after_the_deadline(chat):
    await chat.ballots.open(chat.act)
    chat.session_start = float("inf")
    assert await close_ballot(chat) == (True, 0, 0)


async def test_rejected_closing_edit_is_retried_and_flagged(chat):
    await chat.ballots.open(chat.act)
    chat.errors["edit"] = [ChannelError("Missing permission")] * 2
    assert await close_ballot(chat) == (True, 0, 0)
    assert (chat.calls["edit"], chat.cards[-1].footer.endswith("recounted late")) == (4, True)


async def test_deleted_ballot_keeps_its_votes_and_is_not_flagged(chat):
    await chat.ballots.open(chat.act)
    chat.react(1, "🎉")
    for method in ("edit", "list_reactions"):
        chat.errors[method] = [MessageDeletedError()] * 10
    assert await close_ballot(chat) == (False, 1, 0)


@pytest.mark.parametrize(
    ("error", "expected"), [(ChannelError(), ("voting", 2)), (MessageBlockedError(), ("abandoned", 1))]
)
async def test_posting_is_retried_unless_automod_blocked_it(chat, error, expected):
    chat.errors["send"] = [error]
    await chat.ballots.open(chat.act)
    assert ((await chat.store.acts.get(chat.act.id)).state, chat.calls["send"]) == expected


def test_pause_between_batches_grows_with_write_time_within_bounds():
    assert [get_pause_seconds(seconds) for seconds in (0, 0.25, 60)] == [0.1, 2.25, 3]
