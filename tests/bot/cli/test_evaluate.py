"""`yesand eval report` and `yesand eval sheets`."""

import csv
import json
import re
from collections import Counter

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from config.errors import YesandError

VOTES = """item,voter,mode,author,guess,boring
s1,ann,blind,human,human,no
s1,bob,blind,human,human,yes
s2,ann,blind,modern,machine,yes
s2,bob,blind,modern,machine,
s2,cat,blind,modern,human,yes
s3,ann,open,modern,,no
"""


@pytest.fixture(autouse=True)
def _use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_eval(*arguments):
    return CliRunner().invoke(app, ["eval", *map(str, arguments)], catch_exceptions=False)


def run_eval_json(*arguments):
    return [json.loads(line) for line in run_eval(*arguments, "--json").stdout.splitlines()]


@pytest.fixture
def run_report(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "votes.csv").write_text(text, encoding=encoding)
        return run_eval_json("report", "votes.csv")

    return run


def test_report_separates_modes_and_ignores_blank_answers(run_report):
    human, modern, audience, last = run_report(VOTES)
    assert list(human) == ["mode", "author", "votes", "human_rate", "human_ci", "boring_rate", "boring_ci"]
    assert (human["votes"], human["human_rate"], human["boring_rate"]) == (2, 1, 0.5)
    assert (modern["votes"], modern["human_rate"], modern["boring_rate"]) == (3, 1 / 3, 1)
    assert (audience["mode"], audience["human_rate"], audience["human_ci"]) == ("open", None, None)
    assert last == {"agreement": {"guess": pytest.approx(1 / 3), "boring": pytest.approx(0)}}
    assert "Too few votes" in run_eval("report", "votes.csv").stdout


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (VOTES.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        (VOTES.replace(",", "\t"), "utf-16"),
        ("Our votes,,,,,\n\n" + VOTES.title() + ",,,,,\n", "cp1252"),
        (VOTES.replace(",yes", ",TRUE").replace(",no", ",FALSE"), "utf-8"),
        (VOTES + VOTES, "utf-8"),
    ],
)
def test_report_is_unchanged_by_spreadsheet_resaving(run_report, text, encoding):
    assert run_report(text, encoding) == run_report(VOTES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (VOTES + "s4,ann,blind,human,maybe,no", "vote 7: guess is 'maybe'"),
        (VOTES + "s1,ann,blind,human,machine,no", "ann has already voted differently on s1"),
        (VOTES + "1.23457E+17,ann,blind,human,human,no", "a spreadsheet rounded item"),
        (VOTES.replace("guess", "answer"), "need a guess column"),
        (VOTES.splitlines()[0], "no votes"),
    ],
)
def test_invalid_vote_file_is_rejected_with_the_cause(run_report, text, cause):
    with pytest.raises(YesandError, match=re.escape(cause)):
        run_report(text)


def test_judge_kinds_are_not_pooled(run_report):
    rows = run_report(
        "item,voter,mode,author,guess,boring,judge_kind\n"
        "s1,ann,blind,modern,human,no,person\ns1,m1,blind,modern,machine,no,model\n"
    )
    assert {row["judge_kind"]: row["human_rate"] for row in rows if "mode" in row} == {
        "person": 1,
        "model": 0,
    }


def write_json_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def scene_files(tmp_path):
    """Return `--scenes` options for files in which the last word identifies the author."""
    openings = [[f"IS THAT GOAT {number} --", "it is"] for number in range(20)]
    write_json_lines(
        tmp_path / "paper.jsonl",
        (
            {
                "opening": lines,
                "human": [*lines, "an apple..."],
                "published": [*lines, "a pear"],
                "tags": ["x"],
            }
            for lines in openings
        ),
    )
    generated = (
        [*({"text": text, "source": None} for text in lines), {"text": "A plum.", "source": "a play"}]
        for lines in openings[:-4]
    )
    write_json_lines(tmp_path / "ours.jsonl", ({"lines": lines} for lines in generated))
    return "--scenes", "paper.jsonl", "--scenes", "modern=ours.jsonl"


def read_items(sheet):
    return sheet.read_text(encoding="utf-8").split("\n## ")[1:]


def fill_in_answers(directory, answer_item):
    for sheet in directory.glob("*.md"):
        header = sheet.with_suffix(".csv").read_text().splitlines()[0]
        answers = [f"{number},{answer_item(item)}" for number, item in enumerate(read_items(sheet), 1)]
        sheet.with_suffix(".csv").write_text("\n".join([header, *answers]))


def test_scene_sheets_follow_the_blind_protocol(tmp_path, scene_files):
    assert "Left out 4 openings" in run_eval("sheets", "panel", *scene_files).stderr
    sheets = [read_items(sheet) for sheet in (tmp_path / "panel").glob("*.md")]
    assert len(sheets) == 4
    for items in sheets:
        assert sorted(int(re.search(r"A: Is that goat (\d+)—\n", item)[1]) for item in items) == [*range(16)]
        assert Counter(item.split()[-1] for item in items) == {"apple…": 8, "pear.": 4, "plum.": 4}
    assert len({item.partition("\n")[2].strip() for items in sheets for item in items}) == 16 * 3
    judge_files = "".join(path.read_text(encoding="utf-8") for path in (tmp_path / "panel").iterdir())
    assert "how funny is it, from 1" in judge_files
    assert "modern" not in judge_files
    assert "published" not in judge_files


def test_scored_answers_are_attributed_to_their_authors(tmp_path, scene_files):
    run_eval("sheets", "panel", *scene_files)
    answers_by_word = {"apple…": "Human,no,5,2", "pear.": "machine.,yes,1,", "plum.": "m,N,3,4"}
    fill_in_answers(tmp_path / "panel", lambda item: answers_by_word[item.split()[-1]])
    with pytest.raises(YesandError, match="--judge-kind"):
        run_eval("sheets", "panel", "--score")
    scored = run_eval_json("sheets", "panel", "--score", "--judge-kind", "model")
    assert [
        (r["author"], r["votes"], r["human_rate"], r["boring_rate"], r["holds_mean"]) for r in scored[:3]
    ] == [
        ("human", 32, 1, 0, 5),
        ("modern", 16, 0, 0, 3),
        ("published", 16, 0, 1, 1),
    ]
    assert [row.get("funny_mean") for row in scored[:3]] == [2, 4, None]
    assert run_eval_json("report", "panel.votes.csv") == scored
    assert re.search(
        r"Funny\s.*modern.*4\.00 \(4\.0–4\.0\)", run_eval("report", "panel.votes.csv").stdout, re.DOTALL
    )


def test_panel_needs_no_human_version_and_is_not_overwritten(tmp_path, scene_files):
    run_eval("sheets", "panel", *scene_files, "--without", "human", "--items", 6)
    sheets = [read_items(sheet) for sheet in (tmp_path / "panel").glob("*.md")]
    assert [Counter(item.split()[-1] for item in items) for items in sheets] == [{"pear.": 3, "plum.": 3}] * 3
    with pytest.raises(YesandError, match="already has a panel"):
        run_eval("sheets", "panel", *scene_files)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "in.jsonl has no rows"),
        ('{"opening": ["Hi", "Yo"], "length": 2}', "leaves no line to add"),
        ('{"opening": ["Hi"], "length": "six"}', 'row 1: "length" must be a whole number'),
    ],
)
def test_invalid_scene_file_is_rejected_with_the_cause(tmp_path, text, cause):
    (tmp_path / "in.jsonl").write_text(text)
    with pytest.raises(YesandError, match=cause):
        run_eval("sheets", "--scenes", "in.jsonl")


def test_scoring_the_root_directory_reports_a_missing_key():
    with pytest.raises(YesandError, match="There is no key"):
        run_eval("sheets", "/", "--score")


def test_unassigned_scenes_produce_a_warning(scene_files):
    assert "8 of 48 scenes reach no judge" in run_eval("sheets", "panel", *scene_files, "--judges", 3).stderr


def test_actors_continue_held_out_openings_to_the_human_length(tmp_path, trained_home, monkeypatch):
    monkeypatch.setenv("YESAND_HOME", str(trained_home))
    run_eval("sheets", "--actor", "classic", "--items", 4, "--seed", 1)
    key = json.loads((tmp_path / "sheets.key.json").read_text(encoding="utf-8"))
    versions = {}
    for (entry,) in (item for items in key["sheets"].values() for item in items):
        versions.setdefault(entry["subject"], {})[entry["author"]] = entry["text"].splitlines()
    assert len(versions) == 4
    for version in versions.values():
        assert version["human"][:3] == version["classic"][:3]
        assert len(version["human"]) == len(version["classic"])
        assert version["human"] != version["classic"]


def test_pun_sheets_give_percentages_and_paired_differences(tmp_path):
    titles = [f"Jaws {number}" for number in range(12)]
    write_json_lines(tmp_path / "tv.jsonl", ({"title": title.lower(), "pun": "slaws"} for title in titles))
    write_json_lines(
        tmp_path / "search.jsonl", ({"title": t, "puns": [{"text": "Claws!"}, {"text": "x"}]} for t in titles)
    )
    write_json_lines(
        tmp_path / "master.jsonl",
        ({"title": title, "puns": [{"text": "Toast"}] * (n > 1)} for n, title in enumerate(titles)),
    )
    run_eval("sheets", "panel", "--puns", "tv.jsonl", "--puns", "search.jsonl", "--puns", "master.jsonl")
    for sheet in (tmp_path / "panel").glob("*.md"):
        films = [item.splitlines()[2] for item in read_items(sheet)]
        assert len(films) == len(set(films))
    ratings = {"Slaws": "4", "Claws": "5", "Toast": "3"}
    fill_in_answers(tmp_path / "panel", lambda item: ",".join(ratings[item.split()[-1]] * 8) + ",,person")

    scored = run_eval_json("sheets", "panel", "--score")
    assert len({row["question"] for row in scored}) == 8
    food = {(row["writer"], row["minus"]): row for row in scored if row["question"] == "food"}
    assert [food[writer, None]["above_3"] for writer in ("search", "human", "master")] == [1, 1, 0]
    difference, tie = food["search", "master"], food["search", "human"]
    assert (difference["titles"], difference["above_3"], difference["mean"]) == (10, 1, 2)
    assert difference["above_3_ci"][0] > 0
    assert tie["above_3_ci"][0] < 0 < tie["above_3_ci"][1]
    with (tmp_path / "panel.ratings.csv").open(encoding="utf-8-sig") as stream:
        assert Counter(row["writer"] for row in csv.DictReader(stream)) == {
            "human": 12,
            "search": 12,
            "master": 10,
        }
    assert "search − master" in run_eval("sheets", "panel", "--score").stdout


def test_identical_puns_are_shown_once_and_scored_for_both_writers(tmp_path):
    write_json_lines(tmp_path / "same.jsonl", [{"title": "Jaws", "puns": [{"text": "Slaws"}]}])
    run_eval("sheets", "panel", "--puns", "a=same.jsonl", "--puns", "b=same.jsonl", "--per-title", 2)
    assert len(read_items(tmp_path / "panel" / "judge-1.md")) == 1
    fill_in_answers(tmp_path / "panel", lambda _: "4,4,4,4,4,4,4,4,,model")
    assert [(row["writer"], row["mean"]) for row in run_eval_json("sheets", "panel", "--score")[:2]] == [
        ("a", 4),
        ("b", 4),
    ]
