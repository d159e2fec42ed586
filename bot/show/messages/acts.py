"""Cards for a single act or duet: introductions, ballots, results and abort notices."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.show.ballots.voting import BORING, FUN, HUMAN, MACHINE
from bot.show.cancellation import CancelReason
from bot.show.messages.markdown import escape, format_countdown, mention_user
from bot.show.protocols import Card, CardStyle
from bot.store.records import REMOVED_TEXT, Act, VoteCounts
from engine.formatting import format_count

CLOSED = "Voting closed"
TIME_IS_UP = "Time's up! Counting the votes…"
CHECKING = "Time's up! Checking the count…"
HOW_TO_VOTE = "One answer per question. Take a reaction back to change your mind."
VOTES_ARE_IN = Card("🗳️ The votes are in", style=CardStyle.RESULT)
DUET_COMPLETE = "That was our last line."
DUET_IDLE = "A long, meaningful silence: the perfect ending."
CANCEL_TEXTS = {
    CancelReason.RESTART: "We are restarting, and will be back in a moment.",
    CancelReason.OUTAGE: "We were interrupted, and the moment has passed.",
    CancelReason.MODERATOR: "A moderator has brought the curtain down.",
    CancelReason.WITHDRAWN: "That request was withdrawn.",
    CancelReason.USER: "You called it.",
}
FORGOTTEN_PUN = "A pun that its requester withdrew"
BAR_WIDTH = 10


class ActResult(NamedTuple):
    act: Act
    first_line: str
    votes: VoteCounts


def get_net_score(votes: VoteCounts) -> int:
    return votes.fun - votes.boring


def format_attribution(requester_id: int | None, author_id: int | None = None) -> str:
    """Return a sentence that names the requester and, if it is someone else, the starter's author."""
    if author_id is None:
        return f"Requested by {mention_user(requester_id)}." if requester_id else ""
    picker = f", picked by {mention_user(requester_id)}" if requester_id and requester_id != author_id else ""
    return f"From a starter by {mention_user(author_id)}{picker}."


def format_introduction(act: Act) -> Card:
    if act.opening_key is None:
        attribution = format_attribution(act.requester_id, act.starter_id)
        topic = f"The suggestion: **{escape(act.suggestion)}**\n" if act.suggestion else ""
        return Card("🎭 Lights up", topic + attribution or "No starter, so we bring our own.")
    title, text = "🎭 Lights up", "We borrow an opening, and make up the rest."
    if act.kind == "blind":
        title = "🕵️ Blind round"
        text = (
            "The first two lines were written by people. The rest is either how it really went on, "
            "or the bots making it up. A coin has been tossed. Watch closely."
        )
    return Card(title, f"{text} {format_attribution(act.requester_id)}".strip())


def format_abort_notice(text: str) -> Card:
    return Card("🎭 We have to stop there", f"{text} Thanks for bearing with us.", style=CardStyle.ERROR)


def format_open_ballot(act: Act, closes_at: float, pun: str) -> Card:
    deadline = (
        f"Voting closes {format_countdown(closes_at)}{' or at the final curtain' if act.show_id else ''}."
    )
    if act.kind == "pun":
        duel_hint = "Two writers, one title. Rate both, and then we name them.\n" if act.duel_id else ""
        return _format_pun_card(act, pun, f"\n\n{FUN} Tasty · {BORING} Stale\n{duel_hint}{deadline}")
    if act.kind == "blind":
        title, question = "🗳️ Human or machine?", f"**Who wrote it?** {HUMAN} People · {MACHINE} The bots"
    else:
        title, question = "🗳️ And… scene!", f"**Could it pass for human?** {HUMAN} Yes · {MACHINE} No"
    text = f"{question}\n**Was it boring?** {BORING} Yes · {FUN} Not a bit\n\n{deadline}"
    return Card(title, text, HOW_TO_VOTE, CardStyle.VOTE)


def format_closing_ballot(act: Act, status: str, pun: str) -> Card:
    if act.kind == "pun":
        return _format_pun_card(act, pun, f"\n\n{status}")
    return Card("🗳️ Hands down", status, style=CardStyle.VOTE)


def format_closed_ballot(act: Act, votes: VoteCounts, pun: str) -> Card:
    footer = f"{CLOSED} while we could not watch, so it was recounted late" if act.recounted_late else CLOSED
    if act.kind == "pun":
        writer = f"\nWritten by **{act.author}**." if act.duel_id else ""
        bars = _format_bars((f"{FUN} Tasty", votes.fun), (f"{BORING} Stale", votes.boring))
        return _format_pun_card(act, pun, f"{writer}\n\n{bars}", footer, CardStyle.RESULT)
    if act.kind == "blind":
        author = "people" if act.author == "human" else "the bots"
        return Card("🗳️ Human or machine?", f"The answer: **{author}**.", footer, CardStyle.RESULT)
    return Card(f"🗳️ {_summarize_votes(votes)}", _format_scene_bars(votes), footer, CardStyle.RESULT)


def format_blind_answer(act: Act, votes: VoteCounts) -> Card:
    source = f"*{escape(act.source or 'an unnamed script')}*"
    if act.author == "human":
        title, origin = f"{HUMAN} It was people all along!", f"Every word was human, straight from {source}."
        correct, wrong = votes.human, votes.machine
    else:
        title = f"{MACHINE} It was the bots!"
        origin = f"The opening came from {source}. After that, it was all machine."
        correct, wrong = votes.machine, votes.human
    if not correct + wrong:
        score = "Nobody dared to guess."
    elif not wrong:
        score = "Nobody was fooled."
    else:
        score = f"{correct:,} of {correct + wrong:,} got it right." if correct else "Everyone was fooled!"
    footer = "/leaderboard has the standings. /guess plays another."
    if act.recounted_late:
        footer = "This round was recounted late, so it does not count towards /leaderboard."
    return Card(title, f"{origin} {score}\n\n{_format_scene_bars(votes)}", footer, CardStyle.RESULT)


def format_duel_result(results: Sequence[ActResult]) -> Card:
    ranked = sorted(results, key=lambda result: get_net_score(result.votes), reverse=True)
    is_tie = get_net_score(ranked[0].votes) == get_net_score(ranked[-1].votes)
    rows = [
        f"**{FORGOTTEN_PUN if pun == REMOVED_TEXT else escape(pun)}**\n"
        f"by the **{act.author}** writer: {FUN} {votes.fun:,} · {BORING} {votes.boring:,}"
        + (f"\n-# {escape(act.note)}" if act.note else "")
        for act, pun, votes in ranked
    ]
    title = "🥊 The duel is a draw" if is_tie else f"🥊 The {ranked[0].act.author} writer wins the duel"
    return Card(title, "\n\n".join(rows), style=CardStyle.RESULT)


def format_duet_introduction(user_id: int, first_line: str | None, length: int) -> Card:
    instructions = (
        "Answer each of my lines with Discord's **Reply**, or mention me. "
        f"We have {format_count(length, 'line')} between us; say **end scene** to finish sooner."
    )
    opening = (
        f"> {escape(first_line)}" if first_line else "You open: reply to this message with any line at all."
    )
    return Card("🎭 A duet", f"Starring {mention_user(user_id)} and me. {instructions}\n\n{opening}")


def format_duet_ending(text: str) -> Card:
    return Card("👏 And… scene!", f"{text} Take a bow.", "/duet starts another.", CardStyle.RESULT)


def _format_pun_card(
    act: Act, pun: str, suffix: str, footer: str = "", style: CardStyle = CardStyle.VOTE
) -> Card:
    # A note can identify its writer, so a duel shows it only with the result.
    shows_note = act.note and (style is CardStyle.RESULT or not act.duel_id)
    note = f"\n-# {escape(act.note or '')}" if shows_note else ""
    requester = f"\n-# {format_attribution(act.requester_id)}" if act.requester_id else ""
    tagline = f"\n> *{escape(act.tagline)}*" if act.tagline else ""
    heading = f"## {escape(pun)}{tagline}\nwith apologies to *{escape(act.source or '')}*{note}{requester}"
    text = (f"{FORGOTTEN_PUN}." if pun == REMOVED_TEXT else heading) + suffix
    return Card("🥊 Pun duel" if act.duel_id else "🍿 Now showing", text, footer, style)


def _summarize_votes(votes: VoteCounts) -> str:
    net_score = get_net_score(votes)
    if not any(votes):
        return "The critics stayed home"
    if votes.human > votes.machine:
        return "Human, and just as dull" if net_score < 0 else "That could pass for human"
    if net_score > 0:
        return "Plainly bots, but a good time" if votes.machine > votes.human else "A hit"
    if net_score < 0:
        return "Tough crowd"
    return "Not fooling anyone" if votes.machine > votes.human else "The house is divided"


def _format_scene_bars(votes: VoteCounts) -> str:
    guesses = _format_bars((f"{HUMAN} Human", votes.human), (f"{MACHINE} Machine", votes.machine))
    return f"{guesses}\n\n{_format_bars((f'{FUN} Fun', votes.fun), (f'{BORING} Boring', votes.boring))}"


def _format_bars(*options: tuple[str, int]) -> str:
    total = sum(count for _, count in options) or 1
    return "\n".join(
        f"`{'█' * round(BAR_WIDTH * count / total):░<{BAR_WIDTH}}` {label}: {count:,}"
        for label, count in options
    )
