import pytest

from bot.show.messages.acts import ActResult
from bot.show.messages.shows import format_leaderboard, format_results
from bot.store.records import REMOVED_TEXT, Act, LeaderboardEntry, VoteCounts


def create_result(text, fun, boring, kind="open", **fields):
    act = Act(guild_id=1, channel_id=1, kind=kind, author="modern", length=4, **fields)
    return ActResult(act, text, VoteCounts(fun=fun, boring=boring))


@pytest.mark.parametrize(
    ("counts", "expected_winners"),
    [
        ([(3, 0), (2, 0)], [0]),
        ([(3, 1), (1, 0), (2, 0)], [0, 2]),
        ([(1, 5), (2, 3)], []),
        ([(0, 0)], []),
    ],
)
def test_every_top_scene_wins_unless_it_was_mostly_boring(counts, expected_winners):
    results = [create_result(f"Starter {index}", *votes) for index, votes in enumerate(counts)]
    text = format_results(results, []).text
    assert [index for index in range(len(counts)) if f"Starter {index}" in text] == expected_winners
    assert ("tie" in text) == (len(expected_winners) > 1)


def test_largest_tie_fits_in_one_embed():
    results = [create_result("*" * 300, 1, 0, starter_id=10**18) for _ in range(20)]
    text = format_results(results, [LeaderboardEntry(10**18 + index, 1, 1) for index in range(500)]).text
    assert len(text) <= 4096 and "Sharpest ears" in text


def test_pun_with_equal_votes_is_shown_as_a_tie():
    assert "split the room" in format_results([create_result("Top Bun", 2, 2, "pun")], []).text


def test_results_omit_forgotten_text_and_late_blind_rounds():
    late_round = create_result("Hello", 0, 0, "blind", recounted_late=True)._replace(
        votes=VoteCounts(human=3)
    )
    results = [create_result(REMOVED_TEXT, 3, 0), create_result(REMOVED_TEXT, 3, 0, "pun"), late_round]
    assert format_results(results, []).text.startswith("No favourites")


def test_equal_scores_share_a_rank():
    entries = [LeaderboardEntry(*row) for row in ((1, 2, 2), (2, 2, 2), (3, 1, 2), (4, 1, 2), (5, 1, 3))]
    rows = format_leaderboard(entries, user_id=1).text.splitlines()
    assert [row.split()[0] for row in rows] == ["🥇", "🥇", "🥉", "🥉", "`5.`"]
    assert format_results([], entries).text.splitlines()[-4:] == rows[:4]
