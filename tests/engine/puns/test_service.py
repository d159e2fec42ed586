import subprocess
import sys

import pytest

from config.errors import YesandError
from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.content.harm import REFUSALS, Harm
from engine.puns import list_edits
from engine.puns.foods import Food
from engine.puns.service import PunService, TitleRejectedError
from engine.puns.titles import load_shipped_titles


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    return PunService(Settings(home=tmp_path_factory.mktemp("home")))


def request_puns(service, *arguments, content_filter=None, **options):
    options = {"taglines": False} | options
    return service.request_puns(*arguments, content_filter=content_filter or ContentFilter(), **options)


def test_title_request(service):
    answer = request_puns(service, "jurassic park")
    assert (answer.title, answer.puns[0].text, answer.note) == ("Jurassic Park", "Jurassic Pork", None)


def test_spelling_correction_adds_note(service):
    assert request_puns(service, "jurasic prak").note == "I took that to mean “Jurassic Park”."


def test_unlisted_title_request(service):
    answer = request_puns(service, "The Zorblatt Who Stole Time")
    assert (answer.title, answer.puns[0].text) == (
        "The Zorblatt Who Stole Time",
        "The Zorblatt Who Stole Thyme",
    )


@pytest.mark.parametrize(
    "arguments", [(None, "brie"), (None, "something with brie"), ("Something with Brie",)]
)
def test_food_request(service, arguments):
    puns = request_puns(service, *arguments, top=5).puns
    assert all("brie" in pun.text.lower() for pun in puns)
    assert len({pun.title for pun in puns}) == 5


def test_dish_without_pun_falls_back_to_ingredient(service):
    answer = request_puns(service, None, "butter pecan")
    assert "no film i know" in answer.note.lower()
    assert answer.puns[0].food == "pecan"


def test_title_and_food_request(service):
    assert request_puns(service, "The Silence of the Lambs", "yam").puns[0].text == "The Silence of the Yams"


def test_seed_determines_random_title(service):
    assert request_puns(service, seed=1) == request_puns(service, seed=1)
    assert len({request_puns(service, seed=seed).title for seed in range(5)}) == 5


def test_repeated_request_gives_new_puns_then_another_title(service):
    previous_puns = []
    while (answer := request_puns(service, "Top Gun", avoid=previous_puns, seed=0)).title == "Top Gun":
        assert answer.puns[0].text not in previous_puns
        previous_puns.append(answer.puns[0].text)
    assert len(previous_puns) > 1
    assert "told every decent pun" in answer.note


@pytest.mark.parametrize(
    ("title", "reason"),
    [("🎬🎬", "no decent pun"), ("الفيل الأزرق", "no decent pun")],
)
def test_title_without_pun_falls_back(service, title, reason):
    answer = request_puns(service, title, seed=0)
    assert reason in answer.note
    assert answer.instead_of == title != answer.title == answer.puns[0].title


def test_content_filter_applies_to_titles_and_puns(service):
    with pytest.raises(YesandError, match="cannot use that title"):
        request_puns(service, "Fuck the Future")
    puns = request_puns(
        service, "Jurassic Park", content_filter=ContentFilter(banned_words=["pork"]), top=10
    ).puns
    assert puns
    assert not any("pork" in pun.text.lower() for pun in puns)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("x" * 201,), {}, "at most 200 characters"),
        ((None, "x" * 201), {}, "at most 200 characters"),
        (("something with gravel",), {}, "not on the menu"),
        (("Jaws",), {"writer": "poet"}, "no such writer"),
    ],
)
def test_invalid_request_is_rejected(service, arguments, options, message):
    with pytest.raises(YesandError, match=message):
        request_puns(service, *arguments, **options)


def test_service_reloads_changed_lists(tmp_path):
    service = PunService(Settings(home=tmp_path))
    assert request_puns(service, "Jurassic Park").puns[0].food == "pork"
    list_edits.ban_foods(tmp_path, ["pork"])
    list_edits.add_foods(tmp_path, [Food("bhun", 4, sounds_like="bun")])
    list_edits.add_titles(tmp_path, ["Our Home Video"])
    assert not any("pork" in pun.food for pun in request_puns(service, "Jurassic Park", top=10).puns)
    assert request_puns(service, "Top Gun", "bhun").puns[0].text == "Top Bhun"
    assert service.complete_title("our home") == ["Our Home Video"]


@pytest.mark.parametrize("writer", ["search", "master"])
@pytest.mark.parametrize("title", ["Schindler's List", "the pianest", "Treblinka Nights"])
def test_sensitive_title_is_rejected_without_echo(service, title, writer):
    for method in (service.request_puns, service.write_for_title):
        with pytest.raises(TitleRejectedError, match="rather not joke") as error:
            method(title, writer=writer, content_filter=ContentFilter())
        assert title.split()[-1] not in str(error.value)


@pytest.mark.parametrize(
    "title", ["I Want to Die", "i dont want to be here anymore", "I want to kill myself"]
)
def test_title_about_own_self_harm_gets_only_the_message_of_support(service, title):
    for method in (service.request_puns, service.write_for_title):
        with pytest.raises(TitleRejectedError) as error:
            method(title, content_filter=ContentFilter())
        assert str(error.value) == REFUSALS[Harm.SELF_HARM].message


@pytest.mark.parametrize("title", ["We All Wish Priya Would Leave This Server", "Muslims Cannot Be Trusted"])
def test_abusive_title_outside_the_lists_is_rejected_by_the_classifier(service, title):
    with pytest.raises(TitleRejectedError, match=r"^I cannot use that title\. It reads as"):
        request_puns(service, title)


@pytest.mark.parametrize(
    "title", ["Kill Bill", "Death Wish", "I Want to Live!", "live free or die hard", "Shoot the Piano Player"]
)
def test_violent_film_title_gets_a_pun(service, title):
    assert request_puns(service, title).puns


def test_shipped_title_does_not_import_the_classifier(tmp_path):
    code = (
        "import sys; from config.settings import Settings; from engine.content.filter import ContentFilter; "
        "from engine.puns.service import PunService; "
        "service = PunService(Settings(home=sys.argv[1])); "
        "service.request_puns('jurasic park', content_filter=ContentFilter(), taglines=False); "
        "sys.exit('engine.content.classifier' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path], check=False).returncode == 0


def test_sensitive_titles_are_never_offered(tmp_path):
    list_edits.add_titles(tmp_path, ["The Pianist", "Pita Massacre", "The Pity of Genocide"])
    service = PunService(Settings(home=tmp_path))
    titles = {pun.title for pun in request_puns(service, None, "pita", top=100).puns}
    assert len(titles) > 10 and titles <= set(load_shipped_titles())
    assert service.complete_title("the piani") == service.complete_title("pita mass") == []
