import pytest

from bot.show.ballots.voting import is_vote_emoji, parse_vote


@pytest.mark.parametrize(
    ("reactions", "expected"),
    [
        ([], (None, None)),
        (["🧑"], ("human", None)),
        (["🤖", "🥱"], ("machine", True)),
        (["🧑", "🤖", "🎉"], (None, False)),
        (["🧑🏽", "🧑🏿", "🥱\ufe0f", "🎉"], ("human", None)),
    ],
)
def test_parse_vote_gives_one_answer_per_question(reactions, expected):
    assert parse_vote(reactions) == expected


def test_only_the_act_kinds_emoji_are_votes():
    assert is_vote_emoji("open", "🧑🏻") and is_vote_emoji("pun", "🎉\ufe0f")
    assert not any(
        [is_vote_emoji("open", "👍"), is_vote_emoji("open", "🧑\u200d🍳"), is_vote_emoji("pun", "🤖")]
    )
