import pytest

from engine.puns.titles import TitleIndex, load_shipped_titles, make_title_key, normalize_title

INDEX = TitleIndex(load_shipped_titles())


def test_shipped_titles_are_unique_and_normalized():
    titles = load_shipped_titles()
    assert len({make_title_key(title) for title in titles}) == len(titles) >= 1500
    assert all(title == normalize_title(title) for title in titles)


@pytest.mark.parametrize(
    ("raw_text", "title"),
    [
        ("jurassic park", "Jurassic Park"),
        ("SPIDERMAN", "Spider-Man"),
        ("amelie", "Amélie"),
        ("lilo and stitch", "Lilo & Stitch"),
        ("silence of the lambs", "The Silence of the Lambs"),
        ("jurasic prak", "Jurassic Park"),
        ("shawshenk redemtion", "The Shawshank Redemption"),
        ("intersteller", "Interstellar"),
    ],
)
def test_spelling_variant_matches(raw_text, title):
    assert INDEX.match_title(raw_text) == title


@pytest.mark.parametrize(
    "raw_text",
    [
        "Jurassic Shark",
        "Iron Man 7",
        "Rocky VI",
        "Mean Gulls",
        "Grown Pups",
        "Frozan",
        "Logan Lucky",
        "Gladiators",
    ],
)
def test_different_film_does_not_match(raw_text):
    assert INDEX.match_title(raw_text) is None


def test_unindexed_shipped_title_matches_no_other():
    titles = load_shipped_titles()
    index = TitleIndex(titles[0::2])
    assert [title for title in titles[1::2] if index.match_title(title)] == []


def test_completion():
    assert INDEX.complete_title("godf", 25)[0] == "The Godfather"
    assert "The Silence of the Lambs" in INDEX.complete_title("lambs", 25)
    assert "Jurassic Park" in INDEX.complete_title("jurasic p", 25)
    assert INDEX.complete_title("zzzzqq", 25) == []
