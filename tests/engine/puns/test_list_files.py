import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.errors import YesandError
from engine.puns.foods import Food
from engine.puns.list_files import read_foods, read_titles

EXPORTS = Path(__file__).with_name("exports")
EXPECTED_TITLES = json.loads((EXPORTS / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize(
    "data",
    [
        "Me, Myself\n1984\nCafé Noir\n".encode(),
        "\ufeffMe, Myself\r\n\r\n 1984 \r\nCafé Noir".encode(),
        "Me, Myself\n1984\nCafé Noir\n".encode("utf-16"),
        "# club night\n1. Me, Myself (2000)\n2) 1984\n- Café Noir\n".encode(),
        'Our films\n\nTITLE\n"Me, Myself"\n1984\nCafé Noir\n'.encode(),
        "Year;Title\n2000;Me, Myself\n;\n1984;1984\n2009;Café Noir\n".encode("cp1252"),
        '{"title": "Me, Myself"}\n{"title": "1984"}\n{"title": "Café Noir", "year": 1}\n'.encode(),
        "Films\n=====\nMe, Myself\n1984\n---\nCafé Noir\n".encode(),
        'Date,Name,Year\n2027-01-01,"Me, Myself",2000\n,1984,\n,Café Noir,2009\n'.encode(),
        "Me, Myself\t2000\n1984\t1984\nCafé Noir\t2009\nTotal\t3\n".encode(),
        "Club night\n\nFilm\tSeen\nMe, Myself\tyes\n1984\tno\nCafé Noir\tyes\nTOTAL:\t2\n".encode(),
        "Rank;Movie Title\n1;Me, Myself\n2;1984\n3;Café Noir\nTotal;3\n".encode(),
        "Me, Myself\n1984\nCafé Noir\nTotal: 3 films\n".encode(),
        "1::Me, Myself (2000)::Comedy\n2::1984 (1984)::Drama\n3::Café Noir (2009)::Drama\n".encode("latin-1"),
        "1|Me, Myself (2000)|01-Jan-2000||0\n2|1984 (1984)|||1\n3|Café Noir (2009)|||0\n".encode(),
        pytest.param(
            ("Me, Myself\n1984\nCafé Noir\n" + ",,\n" * 100_000).encode(), id="a sheet's empty rows"
        ),
    ],
)
def test_titles_are_read_from_each_format(tmp_path, data):
    (tmp_path / "films.txt").write_bytes(data)
    assert read_titles([tmp_path / "films.txt"]) == ["Me, Myself", "1984", "Café Noir"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Jaws\tSpielberg\nUp\tDocter\n", 'several columns. Add a header row .* "title"'),
        ("# nothing yet\n", "Found no titles"),
        ('["Jaws", "Up"]', "not a JSON object"),
        ('{"title": "Jaws"}\n{"film": "Up"}', "Row 2 of"),
        ("Shorts\nPiper\n\nTitles\nJaws", 'Line 4 .* heading "Titles"'),
        ("Jaws\nThe Long " + "o" * 200, "at 'The Long o+': A title can have at most 200"),
    ],
)
def test_ambiguous_or_invalid_list_reports_cause(tmp_path, text, message):
    (tmp_path / "films.txt").write_text(text)
    with pytest.raises(YesandError, match=message):
        read_titles([tmp_path / "films.txt"])


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EXPECTED_TITLES)
def test_exported_lists(tmp_path, name, line_ending):
    (tmp_path / name).write_text((EXPORTS / name).read_text("utf-8"), "utf-8-sig", newline=line_ending)
    assert read_titles([tmp_path / name]) == EXPECTED_TITLES[name]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("Good, the Bad and the Ugly, The (Buono, il brutto, Il) (1966)", "The Good, the Bad and the Ugly"),
        ("Hobbit, The: An Unexpected Journey (2012)", "The Hobbit: An Unexpected Journey"),
        ("Dolce Vita, La (1960)", "La Dolce Vita"),
        ("Atalante, L' (1934)", "L'Atalante"),
        ("(500) Days of Summer (2009)", "(500) Days of Summer"),
        ("Die, Mommie, Die (2003)", "Die, Mommie, Die"),
        ("Birdman (or Not)", "Birdman (or Not)"),
        ("Total Recall", "Total Recall"),
    ],
)
def test_catalogue_formatting_is_undone(tmp_path, entry, expected):
    (tmp_path / "films.txt").write_text(entry)
    assert read_titles([tmp_path / "films.txt"]) == [expected]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.from_regex(r'[B-KÉ1][a-zé,;|\'" ]{0,12}[b-d]', fullmatch=True), min_size=1, max_size=5),
    st.sampled_from(["title", "Film Title", "MOVIE", "Name"]),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([[], [["Club night"], []]]),
)
def test_table_round_trips(tmp_path_factory, titles, heading, separator, encoding, caption_rows):
    titles = [" ".join(title.split()) for title in titles]
    buffer, path = io.StringIO(), tmp_path_factory.getbasetemp() / "films.csv"
    rows = [*caption_rows, ["Year", heading], *([1999, title] for title in titles), ["Total", len(titles)]]
    csv.writer(buffer, delimiter=separator).writerows(rows)
    path.write_bytes(buffer.getvalue().encode(encoding))
    assert read_titles([path]) == titles


@pytest.mark.parametrize(
    "text",
    [
        "Food,Plural,Sounds like,Plainness\nBhun,Bhuns,bun,2\nbridie,,,\n",
        "Plainness\tDish\tPronunciation\tPlural\n2.0\tbhun\tbun\tbhuns\n\tbridie\n",
        '{"food": "bhun", "plural": "bhuns", "sounds-like": "bun", "plainness": 2}\n{"food": "bridie"}',
    ],
)
def test_food_columns_are_read(tmp_path, text):
    (tmp_path / "foods.txt").write_text(text)
    expected = [Food("bhun", 2, "bhuns", sounds_like="bun"), Food("bridie", 3)]
    assert read_foods(tmp_path / "foods.txt", default_plainness=3) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [("food,plainness\nbhun,high", "plainness of bhun is 'high'"), ('food,plural\n"a, b",abs', "one food")],
)
def test_invalid_food_column_is_an_error(tmp_path, text, message):
    (tmp_path / "foods.csv").write_text(text)
    with pytest.raises(YesandError, match=message):
        read_foods(tmp_path / "foods.csv", default_plainness=4)
