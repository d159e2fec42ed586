"""Tables, JSON and YAML."""

import json

import pytest

from engine.corpus.dialogue import Dialogue
from tests.engine.corpus.helpers import FIRST, SECOND, count_omissions, format_jsonl, read_lines, read_path

TURNS = [
    (scene, "AB"[index % 2], line)
    for scene, lines in enumerate([FIRST, SECOND], 1)
    for index, line in enumerate(lines)
]


def format_table(header, row):
    rows = (
        row.format(index=index, scene=scene, name=name, text=f'"{text}"')
        for index, (scene, name, text) in enumerate(TURNS)
    )
    return "\n".join([header, *rows])


def make_messages(lines, role_key="role", text_key="content"):
    turns = [{role_key: ("user", "assistant")[index % 2], text_key: line} for index, line in enumerate(lines)]
    return [{role_key: "system", text_key: "Be brief."}, *turns]


FILES = {
    "blank_cells.csv": "Our scenes\nScene;Character;Line\n1;Al;Is that a goat?\n;Bo;Yes.\n"
    ";bo (cont'd);At 5:30, it leaves.\n"
    "Scene;Character;Line\n;Stage Direction;Al runs.\n"
    "01;Al;[panting] Then we must hurry.\n;;\n2;Al;Row, please.\n;Bo;I am rowing.",
    "line_numbers.tsv": format_table("line\tscene\tdialogue", "{index}\t{scene}\t{text}"),
    "line_text.csv": format_table(
        "id,season,episode,scene,line_text,speaker,deleted", "{index},1,1,{scene},{text},{name},False"
    ),
    "camel_case.csv": format_table(
        ",Character,Dialogue,EpisodeNo,SEID,Season", "{index},{name},{text},{scene}.0,S1,1.0"
    ),
    "act_scene_line.csv": format_table(
        "Dataline,Play,ActSceneLine,Player,PlayerLine", "{index},Goats,1.{scene}.{index},{name},{text}"
    ),
    "sentence.csv": format_table(
        "Season,Episode,Episode Title,Name,Sentence", "Season {scene},Episode 1,Pilot,{name},{text}"
    ),
    "dialogue_id.csv": format_table(
        "Sr No.,Utterance,Speaker,Dialogue_ID,Utterance_ID", "{index},{text},{name},{scene},{index}"
    ),
    "row_ids.csv": format_table(
        "Dialogue ID,Chapter ID,Character ID,Dialogue", "{index},{scene},{name},{text}"
    ),
    "description.csv": format_table("Scene Description,Character,Line", "Room {scene},{name},{text}"),
    "location.csv": format_table(
        "raw_character_text,raw_location_text,spoken_words", "{name},Room {scene},{text}"
    ),
    "spaced_headings.csv": format_table("Scene #,Speaker Name,Dialogue Text", "{scene},{name},{text}"),
    "scene_rows.csv": format_table("person_scene,dialogue", "{name},{text}").replace(
        'A,"Row', 'Scene,A lake.\nA,"Row'
    ),
    "lines.jsonl": format_jsonl(
        {"lines": FIRST}, {"Turns": [{"speaker": name, "text": text} for _, name, text in TURNS[3:]]}
    ),
    "rows.json": json.dumps([{"scene": scene, "Text": text} for scene, _, text in TURNS], indent=1),
    "interleaved.jsonl": format_jsonl(
        *({"conversation_id": TURNS[n][0], "text": TURNS[n][2]} for n in (0, 3, 1, 4, 2))
    ),
    "arrays.jsonl": format_jsonl(FIRST, SECOND),
    "message_arrays.jsonl": format_jsonl(make_messages(FIRST)[1:], make_messages(SECOND)[1:]),
    "flat_messages.json": json.dumps(make_messages(FIRST) + make_messages(SECOND)),
    "sharegpt.json": json.dumps(
        [{"id": "x", "conversations": make_messages(lines, "from", "value")} for lines in (FIRST, SECOND)]
    ),
    "wrapped.json": json.dumps({"conversations": [FIRST, SECOND]}),
    "content_parts.jsonl": format_jsonl(
        {
            "messages": make_messages(
                [[{"type": "image_url"}, {"type": "text", "text": line}] for line in FIRST]
            )
        },
        {
            "messages": [
                *make_messages(SECOND[:1]),
                {"role": "assistant", "content": None, "tool_calls": []},
                {"role": "tool", "content": "{}"},
                {"role": "assistant", "content": SECOND[1]},
            ]
        },
    ),
    "block.yaml": "---\n# Goats\nconversations:\n  - - Is that a goat?\n"
    "    - >\n      Yes. At 5:30,\n      it leaves.\n"
    "    - Then we\n      must hurry.\n  - ['Row, please.', I am rowing.]\ncategories: [goats]\n",
    "fenced_list.yml": f"```yaml\n{json.dumps([FIRST, SECOND])}\n```\n",
}


@pytest.mark.parametrize("name", FILES)
def test_each_file_gives_the_same_dialogues(tmp_path, name):
    assert read_lines(tmp_path / name, FILES[name]) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("header", "first", "second", "expected"),
    [
        ("film", "Goats", "GOATS.", ["Goats"]),
        ("episode", "Pilot", "Finale", ["Pilot", "Finale"]),
        ("season,episode", "1,11", "11,1", ["a, season 1, episode 11", "a, season 11, episode 1"]),
        ("show,episode", "Goats,1", "Boats,1", ["Goats, episode 1", "Boats, episode 1"]),
        ("season,episode", "1,S01E01", "1,S01E02", ["S01E01", "S01E02"]),
        ("season,episode", "1,Episode 1", "2,Episode 1", ["season 1, Episode 1", "season 2, Episode 1"]),
    ],
)
def test_source_names(tmp_path, header, first, second, expected):
    (tmp_path / "a.csv").write_text(f"{header},text\n{first},A.\n{first},B.\n{second},C.\n{second},D.")
    assert [dialogue.source for dialogue in read_path(tmp_path / "a.csv")[0]] == expected


def test_scene_numbers_that_restart_without_an_act_column_start_new_scenes(tmp_path):
    table = "scene,text\n1,A.\n1,B.\n2,C.\n2,D.\n1,E.\n1,F."
    assert read_lines(tmp_path / "a.csv", table) == [("A.", "B."), ("C.", "D."), ("E.", "F.")]


def test_scene_labels_ignore_case_and_punctuation_but_not_numbering(tmp_path):
    table = "scene,text\nBarn.,A.\nBARN,B.\n1.11,C.\n1.11,D.\n11.1,E.\n11.1,F."
    assert read_lines(tmp_path / "a.csv", table) == [("A.", "B."), ("C.", "D."), ("E.", "F.")]


def test_yaml_scalars_stay_text(tmp_path):
    text = (
        "conversations:\n- - No\n  - 1963\n  - 12:30\n  - One rule: no goats.\n- Missing dash\n- - *alias\n"
    )
    assert read_lines(tmp_path / "a.yml", text) == [("No", "1963", "12:30", "One rule: no goats.")]
    assert count_omissions(tmp_path / "a.yml") == {"UNANSWERED": 1, "MALFORMED": 1, "EMPTY": 1}


def test_convokit_follows_reply_links_and_finds_titles(tmp_path):
    utterances = [
        ("L3", "L2", "a", FIRST[2]),
        ("L2", "L1", "b", FIRST[1]),
        ("L1", None, "a", FIRST[0]),
        ("L4", "L1", "c", "No."),
        ("L5", "L5", "c", "A cycle."),
    ]
    rows = (
        dict(zip(("id", "reply-to", "speaker", "text"), values, strict=True), conversation_id="L1", meta={})
        for values in utterances
    )
    (tmp_path / "utterances.jsonl").write_text(format_jsonl(*rows))
    (tmp_path / "conversations.json").write_text(json.dumps({"L1": {"meta": {"movie_name": "Goats"}}}))
    (tmp_path / "speakers.json").write_text('{"a": {}}')
    assert read_path(tmp_path)[0] == [Dialogue("Goats", FIRST), Dialogue("Goats", (FIRST[0], "No."))]
    assert count_omissions(tmp_path) == {"MALFORMED": 1}
