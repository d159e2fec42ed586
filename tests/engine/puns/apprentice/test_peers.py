import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.errors import YesandError
from config.settings import Settings
from engine.puns.apprentice.peers import match_comments, read_comments
from engine.puns.apprentice.storage import ApprenticeStore
from engine.puns.apprentice.training import import_peers

TITLES = ["Black Swan", "Black Hawk Down", "Schindler's List", "The Good, the Bad and the Ugly"]


@pytest.mark.parametrize(
    "comment, puns",
    [
        ("@someone.else black flan!! 😂 #FoodFilms https://example.org/a", {"Black Swan": ["Black Flan"]}),
        ('"BLACK HAWK BROWNIE"', {"Black Hawk Down": ["Black Hawk Brownie"]}),
        ("Schnitzel’s List.", {"Schindler's List": ["Schnitzel's List"]}),
        ("<b>Schnitzel&#39;s</b> List", {"Schindler's List": ["Schnitzel's List"]}),
        ("The Food, the Bap and the Ugli", {TITLES[3]: ["The Food, the Bap and the Ugli"]}),
        pytest.param("The Food, the Bap or the Ugli", {}, id="four words differ"),
        pytest.param("Snack Flan", {}, id="no word matches"),
        pytest.param("black swan", {}, id="the title itself"),
        pytest.param("#food @friend", {}, id="only markup"),
    ],
)
def test_comment_matching_rule(comment, puns):
    assert match_comments([comment], TITLES).puns == puns


def test_duplicate_pun_is_stored_once():
    peers = match_comments(["Black Flan", "black flan #again"], TITLES)
    assert (peers.comment_count, peers.puns) == (2, {"Black Swan": ["Black Flan"]})


@pytest.mark.parametrize(
    "name, text",
    [
        ("comments.txt", "Black Flan\r\n\r\nLobsters, Inc.\r\n"),
        ("comments.CSV", "Export\nUser;Comment\nann;Black Flan\n;\nbo;Lobsters, Inc.\n"),
        ("comments.jsonl", '{"comment": "Black Flan"}\n{"Comment": "Lobsters, Inc.", "likes": 3}\n'),
    ],
)
def test_comments_are_read_from_each_format(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8-sig")
    assert read_comments(tmp_path / name) == ["Black Flan", "Lobsters, Inc."]


def test_failed_import_keeps_previous_peers(tmp_path):
    settings, comments = Settings(home=tmp_path), tmp_path / "comments.txt"
    comments.write_text("The Silence of the Clams")
    import_peers(settings, comments)
    comments.write_text("lol")
    with pytest.raises(YesandError, match="None of the 1 comments"):
        import_peers(settings, comments)
    assert ApprenticeStore(tmp_path).read_peers().puns == {
        "The Silence of the Lambs": ["The Silence of the Clams"]
    }


FRAGMENTS = ["black ", "flan ", "hawk ", "&#x", "<b", "😂", *"\"}#@'-,"]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join), max_size=4))
def test_comments_round_trip_and_match(tmp_path_factory, noise):
    comments = ["Black Flan", *filter(None, map(str.strip, noise))]
    directory = tmp_path_factory.getbasetemp()
    (directory / "comments.txt").write_text("\n".join(comments), "utf-8")
    (directory / "comments.jsonl").write_text("\n".join(json.dumps({"comment": text}) for text in comments))
    with (directory / "comments.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([text] for text in ["comment", *comments])
    for suffix in ("txt", "jsonl", "csv"):
        assert read_comments(directory / f"comments.{suffix}") == comments
    assert match_comments(comments, TITLES).puns["Black Swan"][0] == "Black Flan"
