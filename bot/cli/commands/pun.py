"""`yesand pun`, `yesand titles` and `yesand foods`."""

from dataclasses import replace
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import print_json_row
from config.errors import YesandError
from engine.formatting import format_count

if TYPE_CHECKING:
    from engine.puns.foods import Food
    from engine.puns.service import Pun, PunAnswer

app = typer.Typer()
titles = typer.Typer(help="Import films for puns.", no_args_is_help=True)
foods = typer.Typer(help="Add, ban and list foods for puns.", no_args_is_help=True)
app.add_typer(titles, name="titles")
app.add_typer(foods, name="foods")

Names = Annotated[list[str] | None, typer.Argument(metavar="[FOOD]...", show_default=False)]
FoodFile = Annotated[
    Path | None,
    typer.Option(
        "--from",
        metavar="FILE",
        help="One food per line, or a table with a food column "
        "and optional plural, pronunciation and plainness columns.",
    ),
]


class WriterName(StrEnum):
    SEARCH = "search"
    MASTER = "master"
    APPRENTICE = "apprentice"


@app.command("pun")
def write_pun(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TITLE]", help='Any title, or "something with brie". Default: a random film.'
        ),
    ] = None,
    food: Annotated[str | None, typer.Option(help="The food to use.")] = None,
    top: Annotated[int, typer.Option(min=1, max=100, metavar="K", help="List the K best.")] = 1,
    writer: WriterName = WriterName.SEARCH,
    seed: Annotated[int | None, typer.Option(help="Make the output reproducible.")] = None,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help='JSON Lines of {"title": ...}, or a list.')
    ] = None,
    taglines: Annotated[
        bool, typer.Option(help="Prefer puns that have a model-written tagline, and show it.")
    ] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Turn a film title into a food pun."""
    from config.settings import load_settings
    from engine.content.filter import ContentFilter
    from engine.puns.history import append_history, read_history
    from engine.puns.service import PunAnswer, PunService, TitleRejectedError

    if words and source:
        raise YesandError("Give a title or --from, not both.")
    settings = load_settings()
    service, content_filter = PunService(settings), ContentFilter()
    print_answer = _print_json if as_json else _print_text
    if source:
        from engine.puns.list_files import read_title_list

        for number, title in enumerate(read_title_list(source), start=1):
            try:
                answer = service.write_for_title(
                    title,
                    food,
                    writer=writer,
                    content_filter=content_filter,
                    top=top,
                    seed=seed,
                    taglines=taglines,
                )
            except TitleRejectedError as error:
                # A JSON row keeps its title, which identifies the row to the caller.
                answer = PunAnswer(title if as_json else f"Title {number}", [], str(error))
            print_answer(answer)
        return
    uses_history = seed is None and top == 1
    answer = service.request_puns(
        " ".join(words or ()),
        food,
        writer=writer,
        content_filter=content_filter,
        avoid=read_history(settings.home) if uses_history else (),
        top=top,
        seed=seed,
        taglines=taglines,
    )
    if uses_history:
        append_history(settings.home, answer.puns[0].text)
    print_answer(answer)


def _print_text(answer: PunAnswer) -> None:
    if not answer.puns:
        print(f"{answer.title}: {answer.note}")
    elif answer.note:
        print(answer.note)
    for pun in answer.puns:
        print(f"{pun.text}  ({pun.title})")
        if pun.tagline:
            print(f"    “{pun.tagline}”")


def _print_json(answer: PunAnswer) -> None:
    def build_row(title: str, puns: list[Pun]) -> dict[str, object]:
        return {
            "title": title,
            "puns": [
                {"text": pun.text, "food": pun.food, "score": pun.score, "tagline": pun.tagline}
                for pun in puns
            ],
        }

    note = {"note": answer.note} if answer.note else {}
    films = [list(puns) for _, puns in groupby(answer.puns, key=lambda pun: pun.title)]
    if answer.instead_of:
        print_json_row(
            {**build_row(answer.instead_of, []), **note, "instead": build_row(answer.title, films[0])}
        )
    elif len(films) > 1:
        for puns in films:
            print_json_row({**build_row(puns[0].title, puns), **note})
    else:
        print_json_row({**build_row(answer.title, answer.puns), **note})


@titles.command("import")
def import_titles(
    files: Annotated[
        list[Path],
        typer.Argument(help="Plain lists, or IMDb's title.basics.tsv.gz together with title.ratings.tsv.gz."),
    ],
    min_votes: Annotated[int | None, typer.Option(min=0, help="For IMDb's dumps. Default: 100000.")] = None,
) -> None:
    """Add films to those that are suggested and picked at random."""
    from engine.puns import list_edits
    from engine.puns.imdb import DEFAULT_MIN_VOTES
    from engine.puns.list_files import read_titles

    imported_titles = read_titles(files, DEFAULT_MIN_VOTES if min_votes is None else min_votes)
    new_count = list_edits.add_titles(_get_home(), imported_titles)
    print(f"Read {format_count(len(imported_titles), 'title')}; {new_count:,} new.")


@titles.command("clear")
def clear_titles() -> None:
    """Remove all imported films."""
    from engine.puns import list_edits

    print(f"Removed {format_count(list_edits.clear_titles(_get_home()), 'imported title')}.")


@titles.command("list")
def list_titles() -> None:
    """Print every film."""
    from engine.puns.titles import load_titles

    print("\n".join(load_titles(_get_home())))


@foods.command("add")
def add_foods(
    names: Names = None,
    source: FoodFile = None,
    plural: Annotated[str, typer.Option(help="The plural of a single, countable food.")] = "",
    sounds_like: Annotated[str, typer.Option(help='An English respelling of one food: "keen wah".')] = "",
    plainness: Annotated[
        int, typer.Option(min=1, max=4, help="4: everyone here knows it as food. 1: few do.")
    ] = 4,
) -> None:
    """Add foods, and print how each will be pronounced."""
    from engine.puns import list_edits
    from engine.puns.foods import load_foods
    from engine.puns.pronunciation import transcribe_ipa

    added = _collect_foods(names, source, plainness)
    if plural or sounds_like:
        if len(added) > 1:
            raise YesandError("--plural and --sounds-like describe one food. Add the others separately.")
        (food,) = added
        added = [
            replace(food, plural=plural.lower() or food.plural, sounds_like=sounds_like or food.sounds_like)
        ]
    list_edits.add_foods(_get_home(), added)
    available_foods = set(load_foods(_get_home()))
    for food in added:
        remark = "" if food in available_foods else ", but it is banned: see `yesand foods list --banned`"
        print(f"Added {food.name} /{''.join(transcribe_ipa(food.sounds_like or food.name))}/{remark}.")


@foods.command("ban")
def ban_foods(names: Names = None, source: FoodFile = None) -> None:
    """Ban foods, including every food whose name contains one of them."""
    from engine.puns import list_edits

    excluded = list_edits.ban_foods(_get_home(), [food.name for food in _collect_foods(names, source)])
    print(
        f"Banned: {', '.join(excluded)}." if excluded else "Ban saved, but no available food has that name."
    )


@foods.command("allow")
def allow_foods(names: Names = None, source: FoodFile = None) -> None:
    """Remove bans."""
    from engine.puns import list_edits

    food_names = [food.name for food in _collect_foods(names, source)]
    list_edits.allow_foods(_get_home(), food_names)
    print(f"No longer banned: {', '.join(food_names)}.")


@foods.command("list")
def list_foods(
    banned: Annotated[bool, typer.Option("--banned", help="List the bans instead.")] = False,
) -> None:
    """Print every food in use."""
    from engine.puns.custom_lists import read_custom_lists
    from engine.puns.foods import load_foods

    for name in (
        read_custom_lists(_get_home()).banned_foods
        if banned
        else sorted(food.name for food in load_foods(_get_home()))
    ):
        print(name)


def _collect_foods(names: list[str] | None, source: Path | None, plainness: int = 4) -> list[Food]:
    """Return the distinct foods in `names` and the file `source`. `plainness` is the default for both."""
    from engine.puns.foods import Food
    from engine.puns.list_files import read_foods, split_food_names

    collected = [Food(name, plainness) for name in split_food_names(",".join(names or ()))]
    collected += read_foods(source, plainness) if source else []
    if not collected:
        raise YesandError("Name at least one food, or give a list of them with --from.")
    return list({food.name: food for food in collected}.values())


def _get_home() -> Path:
    from config.settings import load_settings

    return load_settings().home
