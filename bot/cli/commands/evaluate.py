"""`yesand eval report`, `yesand eval selection` and `yesand eval scenes`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.commands import sheets
from bot.cli.output import JsonFlag, print_json_row, show_progress
from config.errors import YesandError

group = typer.Typer(help="Measure scenes and puns.", no_args_is_help=True)
group.add_typer(sheets.app)
app = typer.Typer()
app.add_typer(group, name="eval")


@group.command("report")
def report_votes(
    votes: Annotated[Path, typer.Argument(help="A CSV of votes, from an export or from scored sheets.")],
    as_json: JsonFlag = False,
) -> None:
    """Print taken-for-human and boring rates by author, with 95% intervals and the judges' agreement."""
    from bot.cli.tables import print_tallies
    from evaluation.vote_reader import read_tallies

    print_tallies(read_tallies(votes), as_json)


@group.command("selection")
def measure_selection(
    file: Annotated[Path, typer.Argument(help="JSON Lines, each with context and reply.")],
    as_json: JsonFlag = False,
) -> None:
    """Measure how often modern actor A ranks the true reply first among 100."""
    from config.settings import load_settings
    from engine.scenes.model_store import open_actors
    from engine.scenes.modern.reply_ranker import ReplyRanker
    from evaluation.reply_selection import BLOCK_SIZE, compute_accuracy, fit_tf_idf_ranker, read_exchanges
    from evaluation.statistics import compute_wilson_interval

    settings = load_settings()
    exchanges = read_exchanges(file)
    ranker = ReplyRanker(open_actors(settings.home, "modern").directory / "A", settings)
    with show_progress() as progress:
        accuracy = compute_accuracy(exchanges, ranker.score_replies, progress)
    baseline = compute_accuracy(exchanges, fit_tf_idf_ranker(exchanges))
    if as_json:
        print_json_row({"accuracy": accuracy, "n": len(exchanges), "tf_idf": baseline})
        return
    interval = compute_wilson_interval(accuracy, len(exchanges))
    print(
        f"The true reply ranked first among {BLOCK_SIZE} in {accuracy:.1%} of {len(exchanges):,} rows "
        f"(95% interval {interval.low:.1%} to {interval.high:.1%}). TF-IDF: {baseline:.1%}."
    )


@group.command("scenes")
def measure_scenes(
    files: Annotated[
        list[str], typer.Argument(metavar="[NAME=]FILE...", help="Scenes, as `eval sheets` takes them.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Measure echo, new content, premise retention and line reuse for every author in the files."""
    from bot.cli.tables import print_table
    from config.settings import load_settings
    from engine.models.encoder import SentenceEncoder
    from evaluation.scene_metrics import Transcript, compute_scene_metrics
    from evaluation.sheets.scenes import read_openings, select_comparable

    openings = select_comparable(read_openings(files))
    if not openings[0].versions:
        raise YesandError("The files have openings but no finished scenes.")
    encoder = SentenceEncoder(load_settings().threads)
    rows = []
    for author in openings[0].versions:
        transcripts = [Transcript(opening.versions[author], len(opening.lines)) for opening in openings]
        rows.append({"author": author} | asdict(compute_scene_metrics(transcripts, encoder)))
    if as_json:
        for row in rows:
            print_json_row(row)
        return
    columns = {
        "Author": "{author}",
        "Echo": "{echo:.2f}",
        "New words a line": "{new_words:.2f}",
        "Premise kept": "{premise_kept:.0%}",
        "Distinct lines": "{distinct:.1%}",
        "Words a line": "{words:.1f}",
    }
    cells = ([template.format_map(row) for template in columns.values()] for row in rows)
    print_table(f"Added lines of {len(openings):,} scenes", list(columns), cells)
