"""`yesand apprentice`: peer import, training and learning curves."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.output import print_json_row, show_progress
from bot.cli.output_files import check_output_path
from config.errors import YesandError
from engine.puns.apprentice.options import PRESETS, Style

if TYPE_CHECKING:
    from engine.puns.apprentice.storage import CheckpointMetadata, IterationMetrics

app = typer.Typer()
commands = typer.Typer(help="Train the apprentice pun writers and plot their metrics.", no_args_is_help=True)
app.add_typer(commands, name="apprentice")

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]


@commands.command("peers")
def import_comments(
    comments: Annotated[
        Path, typer.Argument(help="One comment per line, or CSV or JSON Lines with `comment`.")
    ],
) -> None:
    """Import people's puns as training data, replacing the previous import."""
    from config.settings import load_settings
    from engine.puns.apprentice.training import import_peers

    peers = import_peers(load_settings(), comments)
    pun_count = sum(map(len, peers.puns.values()))
    print(
        f"Kept {pun_count:,} different puns on {len(peers.puns):,} titles "
        f"from {peers.comment_count:,} comments."
    )


@commands.command("train")
def train_styles(
    style: Annotated[
        Literal["authoritarian", "authoritative", "permissive", "neglecting", "all"],
        typer.Option(case_sensitive=False, help="The parenting style."),
    ],
    size: Annotated[
        Literal["quick", "paper"],
        typer.Option(case_sensitive=False, help="quick takes minutes per style; paper takes hours."),
    ] = "quick",
    iterations: Annotated[int | None, typer.Option(min=1, help="Overrides the preset's 20.")] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Steps per iteration; overrides the preset.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard the checkpoint instead of resuming.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train an apprentice, or all four. A stopped run resumes from its last iteration."""
    from config.settings import load_settings
    from engine.puns.apprentice import training
    from engine.puns.apprentice.storage import ApprenticeStore

    settings = load_settings()
    styles = list(Style) if style == "all" else [Style(style)]
    preset = PRESETS[size]
    hyperparameters = replace(preset, iterations=iterations or preset.iterations, steps=steps or preset.steps)
    with show_progress() as progress:
        for metadata in training.train_apprentices(
            settings, styles, hyperparameters, seed, restart, progress
        ):
            if as_json:
                print_json_row(_build_row(metadata, metadata.history[-1]))
    if not as_json:
        _print_final_metrics([ApprenticeStore(settings.home).read_metadata(style) for style in styles])


@commands.command("curves")
def plot_curves(
    chart: Annotated[Path, typer.Argument(help="A .png, .svg or .pdf file.")] = Path("apprentices.png"),
    examples: Annotated[int, typer.Option(min=0, help="Number of titles in the table.")] = 8,
    seed: Annotated[int, typer.Option(help="Seed for sampling the table's titles.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Plot the five metrics per iteration and print example puns."""
    from config.settings import load_settings
    from engine.puns.apprentice.storage import STAND_IN_NOTE, ApprenticeStore
    from evaluation import pun_curves

    check_output_path(chart)
    store = ApprenticeStore(load_settings().home)
    dataset = store.read_dataset()
    checkpoints = [store.read_metadata(style) for style in store.list_trained_styles()]
    if dataset is None or not checkpoints:
        raise YesandError("No apprentice is trained. Run `yesand apprentice train --style all`.")
    if stale := [metadata.style for metadata in checkpoints if metadata.dataset_hash != dataset.source_hash]:
        raise YesandError(
            f"The seed, lists or peers have changed since these were trained: {', '.join(stale)}. "
            "Train them again with --restart, so that the curves are comparable."
        )
    sizes = {
        f"{metadata.hyperparameters.steps:,} steps per iteration, width {metadata.hyperparameters.width}"
        for metadata in checkpoints
    }
    caption = [f"{len(dataset.titles):,} titles, seed {checkpoints[0].seed}", *sorted(sizes)]
    if dataset.stand_in_peers:
        caption.append(STAND_IN_NOTE.replace(": ", ":\n"))
    histories = {
        str(metadata.style): [row.model_dump() for row in metadata.history] for metadata in checkpoints
    }
    pun_curves.draw_curves(histories, "\n".join(caption), chart)
    writers = {
        "master": {title: puns[0] for title, puns in dataset.master_puns.items()},
        "peers": {title: puns[0] for title, puns in dataset.peer_puns.items()},
    } | {str(metadata.style): metadata.latest_puns for metadata in checkpoints}
    table = pun_curves.examples(writers, examples, seed)
    if as_json:
        for row in [
            _build_row(metadata, iteration) for metadata in checkpoints for iteration in metadata.history
        ]:
            print_json_row(row)
        for example in table:
            print_json_row({**example, "stand_in_peers": dataset.stand_in_peers})
        return
    if table:
        print(pun_curves.markdown_table(table), end="\n\n")
    _print_final_metrics(checkpoints)
    print(f"Drew {chart}.")


def _build_row(metadata: CheckpointMetadata, iteration: IterationMetrics) -> dict[str, object]:
    return {"style": metadata.style, **iteration.model_dump(), "stand_in_peers": metadata.stand_in_peers}


def _print_final_metrics(checkpoints: list[CheckpointMetadata]) -> None:
    from engine.puns.apprentice.storage import STAND_IN_NOTE
    from evaluation.pun_curves import standing_table

    print(
        standing_table({metadata.style: metadata.history[-1].model_dump() for metadata in checkpoints}),
        end="\n\n",
    )
    if any(metadata.stand_in_peers for metadata in checkpoints):
        print(STAND_IN_NOTE)
