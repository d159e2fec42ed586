"""Cards for a whole show, and the leaderboard."""

from collections.abc import Sequence

from bot.show.ballots.voting import FUN
from bot.show.messages.acts import ActResult, format_attribution, get_net_score
from bot.show.messages.markdown import escape, format_countdown, join_truncated, mention_user, truncate
from bot.show.protocols import Card, CardStyle
from bot.store.records import REMOVED_TEXT, LeaderboardEntry
from config.settings import Settings
from engine.formatting import format_count

MEDALS = ("🥇", "🥈", "🥉")
LEADERBOARD_ROWS = 10
MAX_WINNERS_LENGTH, MAX_RANKING_LENGTH = 1500, 600  # Characters, so that ties fit in one embed.
SHOW_STOPPED = Card(
    "🌙 That's all for now", "A moderator has stopped the show. Open ballots run their course."
)


def format_announcement(
    settings: Settings, start_time: float, suggestion_count: int, requester_id: int | None
) -> Card:
    rows = [
        f"{emoji} {format_count(count, noun)}{detail}"
        for emoji, count, noun, detail in (
            ("🎭", settings.show_scenes, "scene", " from your starters"),
            ("🕵️", settings.show_blind_rounds, "blind round", ": human or machine?"),
            ("🍿", settings.show_puns, "pun interlude", ", for which we apologise now"),
        )
        if count
    ]
    status = f"holds {format_count(suggestion_count, 'starter')}" if suggestion_count else "is empty so far"
    prompt = f"The hat {status}. Drop in a first line with `/suggest`.\n" if settings.show_scenes else ""
    text = "\n".join(["On the bill:", *rows, "", f"{prompt}Curtain up {format_countdown(start_time)}."])
    return Card("🎟️ It's showtime!", f"{text} {format_attribution(requester_id)}".strip())


def format_skip_notice(text: str) -> Card:
    return Card("🕵️ We have to skip this one", text, style=CardStyle.ERROR)


def format_results(results: Sequence[ActResult], leaderboard: Sequence[LeaderboardEntry]) -> Card:
    results = [result for result in results if result.first_line != REMOVED_TEXT]
    rows = _format_winners([result for result in results if result.act.kind == "open"])
    for act, pun, votes in results:
        if act.kind == "pun" and (votes.fun or votes.boring):
            outcome = "went down well" if get_net_score(votes) > 0 else "was sent back to the kitchen"
            rows.append(
                f"**{escape(truncate(pun, 80))}** {outcome if get_net_score(votes) else 'split the room'}."
            )
    blind_rounds = [
        result for result in results if result.act.kind == "blind" and not result.act.recounted_late
    ]
    for is_human, label in ((False, "The bots passed for human"), (True, "Real people passed for human")):
        rounds = [votes for act, _, votes in blind_rounds if (act.author == "human") == is_human]
        if guess_count := sum(votes.human + votes.machine for votes in rounds):
            rows.append(
                f"**{label}** in {sum(votes.human for votes in rounds):,} of {guess_count:,} blind guesses."
            )
    ranked = _rank_entries(leaderboard)
    if top := [
        _format_entry(rank, entry) for rank, entry in ranked if rank < len(MEDALS) and entry.correct_count
    ]:
        rows += ["", "**Sharpest ears**", join_truncated(top, "\n", MAX_RANKING_LENGTH)]
    text = "\n".join(rows) or "No favourites tonight. We choose to believe that you were spellbound."
    footer = "/suggest keeps a starter for next time."
    return Card("🌙 That's our show! The results", text, footer, CardStyle.RESULT)


def format_leaderboard(leaderboard: Sequence[LeaderboardEntry], user_id: int) -> Card:
    """Return the top LEADERBOARD_ROWS entries, plus the entry of `user_id`."""
    if not leaderboard:
        return Card(
            "🏆 Leaderboard", "Nobody has guessed yet, so the top spot is yours for the taking: `/guess`."
        )
    rows = [
        _format_entry(rank, entry)
        for index, (rank, entry) in enumerate(_rank_entries(leaderboard))
        if index < LEADERBOARD_ROWS or entry.user_id == user_id
    ]
    accuracy = sum(entry.correct_count for entry in leaderboard) / sum(
        entry.guess_count for entry in leaderboard
    )
    footer = f"This server tells people from bots {accuracy:.0%} of the time. A coin gets 50%."
    return Card("🏆 Leaderboard", "\n".join(rows), footer, CardStyle.RESULT)


def _format_winners(scenes: list[ActResult]) -> list[str]:
    """Return the rows for the scenes with the best net score, among those not voted mostly boring."""
    eligible = [scene for scene in scenes if scene.votes.fun and get_net_score(scene.votes) >= 0]
    best_score = max((get_net_score(scene.votes) for scene in eligible), default=0)
    winners = [
        f"“{escape(truncate(first_line, 120))}” ({FUN} {votes.fun:,})"
        + (f", from {mention_user(act.starter_id)}" if act.starter_id else "")
        for act, first_line, votes in eligible
        if get_net_score(votes) == best_score
    ]
    if len(winners) > 1:
        return ["**Scene of the night is a tie:**", join_truncated(winners, "\n", MAX_WINNERS_LENGTH)]
    return [f"**Scene of the night:** {winner}" for winner in winners]


def _rank_entries(leaderboard: Sequence[LeaderboardEntry]) -> list[tuple[int, LeaderboardEntry]]:
    """Pair each entry of the sorted `leaderboard` with its 0-based rank. Equal scores share a rank."""
    ranks: dict[tuple[int, int], int] = {}
    return [
        (ranks.setdefault((entry.correct_count, entry.guess_count), index), entry)
        for index, entry in enumerate(leaderboard)
    ]


def _format_entry(rank: int, entry: LeaderboardEntry) -> str:
    badge = MEDALS[rank] if rank < len(MEDALS) else f"`{rank + 1:,}.`"
    return f"{badge} {mention_user(entry.user_id)}: {entry.correct_count:,} of {entry.guess_count:,} right"
