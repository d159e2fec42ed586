"""`yesand eval sheets`."""

import random
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.output import JsonFlag, print_json_row, print_warning, show_progress
from bot.cli.output_files import open_output
from config.errors import YesandError
from engine.formatting import format_count

if TYPE_CHECKING:
    from evaluation.sheets.assignment import Versions
    from evaluation.sheets.panel import PanelKey
    from evaluation.sheets.scenes import Opening

DEFAULT_OPENING_COUNT = 40

app = typer.Typer()


@app.command("sheets")
def write_or_score_sheets(
    directory: Annotated[Path, typer.Argument(help="The panel's directory. The key goes next to it.")] = Path(
        "sheets"
    ),
    scenes: Annotated[
        list[str] | None,
        typer.Option("--scenes", "--from", metavar="[NAME=]FILE", help="Openings or scenes. Repeatable."),
    ] = None,
    actor: Annotated[
        list[str] | None, typer.Option(help="An actor kind to play every opening. Repeatable.")
    ] = None,
    without: Annotated[list[str] | None, typer.Option(help="Exclude this author of the scene files.")] = None,
    puns: Annotated[
        list[str] | None, typer.Option(metavar="[NAME=]FILE", help="One writer's puns. Repeatable.")
    ] = None,
    judges: Annotated[
        int | None, typer.Option(min=3, max=1000, help="Default: enough to cover every item.")
    ] = None,
    items: Annotated[int | None, typer.Option(min=1, help="Sample this many openings or titles.")] = None,
    per_title: Annotated[int | None, typer.Option(min=1, help="Puns on one title that a judge sees.")] = None,
    seed: Annotated[int | None, typer.Option(help="Reproduce an earlier panel.")] = None,
    score: Annotated[bool, typer.Option("--score", help="Score the judges' answers.")] = False,
    judge_kind: Annotated[
        Literal["person", "model"] | None, typer.Option(help="For answer tables with no judge_kind.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write blind judging sheets for scenes or puns, or score them once answered."""
    from evaluation.sheets.panel import check_no_panel_exists
    from evaluation.sheets.puns import write_pun_panel
    from evaluation.sheets.scenes import write_scene_panel

    if score:
        _score_panel(directory, judge_kind, as_json)
        return
    if puns and (scenes or actor):
        raise YesandError("--puns cannot be combined with --scenes or --actor. Write two panels.")
    check_no_panel_exists(directory)
    seed = random.randrange(10**6) if seed is None else seed
    if puns:
        versions = _sample_puns(puns, items, seed)
        key = write_pun_panel(directory, versions, judges, per_title, seed)
        version_count = sum(bool(text) for by_writer in versions.values() for text in by_writer.values())
    else:
        openings = _prepare_openings(scenes or [], actor or [], without or [], items, seed)
        key = write_scene_panel(directory, openings, judges, seed)
        version_count = sum(len(opening.versions) for opening in openings)
    _print_panel(directory, key, version_count, as_json)


def _prepare_openings(
    files: list[str], actor_kinds: list[str], excluded_authors: list[str], limit: int | None, seed: int
) -> list[Opening]:
    """Sample openings from `files`, or from the held-out scenes, and generate the actors' versions."""
    from evaluation.sheets.scenes import read_openings, select_comparable

    rng = random.Random(seed)
    all_openings = read_openings(files, excluded_authors)
    openings = select_comparable(all_openings)
    if skipped_count := len(all_openings) - len(openings):
        print_warning(
            f"Left out {format_count(skipped_count, 'opening')} that some author lacks at that length."
        )
    openings = rng.sample(openings, min(limit or len(openings), len(openings)))

    if actor_kinds or not openings or set(openings[0].versions) <= {"human"}:
        from config.settings import load_settings
        from engine.scenes.factory import get_blind_kind, get_default_kind, load_scene_factory
        from evaluation.sheets.generation import generate_versions, sample_held_out_openings

        settings = load_settings()
        with show_progress() as progress:
            for kind in actor_kinds or [get_default_kind(settings) if openings else get_blind_kind(settings)]:
                factory = load_scene_factory(settings, kind, progress)
                if not openings:
                    source = (
                        factory
                        if factory.held_out
                        else load_scene_factory(settings, get_blind_kind(settings))
                    )
                    openings = sample_held_out_openings(source, limit or DEFAULT_OPENING_COUNT, rng)
                generate_versions(factory, openings, settings.scene_lines, seed, progress)
    return openings


def _sample_puns(files: list[str], limit: int | None, seed: int) -> Versions:
    from evaluation.sheets.puns import read_puns

    puns, skipped_count = read_puns(files)
    if skipped_count:
        print_warning(f"Left out {format_count(skipped_count, 'title')} missing from at least one file.")
    titles = random.Random(seed).sample(list(puns), min(limit or len(puns), len(puns)))
    if empty_count := sum(not text for title in titles for text in puns[title].values()):
        print_warning(
            f"{format_count(empty_count, 'row')} had no pun. Writers are rated on their other titles."
        )
    return {title: puns[title] for title in titles}


def _print_panel(directory: Path, key: PanelKey, version_count: int, as_json: bool) -> None:
    from evaluation.sheets.panel import get_sibling_path

    assigned = {entry for items in key.sheets.values() for entries in items for entry in entries}
    if (unassigned_count := version_count - len(assigned)) > 0:
        print_warning(f"{unassigned_count} of {version_count} {key.kind} reach no judge. Increase --judges.")
    for judge, items in key.sheets.items():
        sheet, answers = directory / f"{judge}.md", directory / f"{judge}.csv"
        if as_json:
            print_json_row(
                {"sheet": str(sheet), "answers": str(answers), "items": len(items), "seed": key.seed}
            )
        else:
            print(f"{sheet}: {format_count(len(items), key.kind[:-1])}, to be answered in {answers.name}")
    key_path = get_sibling_path(directory, "key.json")
    print_warning(f"Do not give the judges {key_path}. When they have answered, add --score.")


def _score_panel(directory: Path, default_judge_kind: str | None, as_json: bool) -> None:
    from bot.cli.tables import print_pun_scores, print_tallies
    from evaluation.sheets import puns, scenes
    from evaluation.sheets.panel import get_sibling_path, read_answers, read_key
    from evaluation.table_writers import CsvWriter
    from evaluation.vote_reader import read_tallies

    key = read_key(directory)
    is_scene_panel = key.kind == "scenes"
    panel_module = scenes if is_scene_panel else puns
    answers = read_answers(directory, key, panel_module.QUESTIONS, default_judge_kind)
    for judge, items in key.sheets.items():
        if missing_count := sum(map(len, items)) - sum(answer.judge == judge for answer in answers):
            print_warning(f"{judge} has left {format_count(missing_count, key.kind[:-1])} unanswered.")

    rows = list(panel_module.convert_to_rows(answers, directory.resolve().name))
    path = get_sibling_path(directory, "votes.csv" if is_scene_panel else "ratings.csv")
    with open_output(path) as stream:
        CsvWriter(stream, list(rows[0])).write_rows(list(row.values()) for row in rows)
    print_warning(f"Wrote every answer, with its author, to {path}.")
    if is_scene_panel:
        print_tallies(read_tallies(path), as_json)
    else:
        print_pun_scores(list(puns.score_puns(answers)), as_json)
