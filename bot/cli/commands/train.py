"""yesand train"""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.commands.corpus import SourceArgument
from config.errors import YesandError

app = typer.Typer()


@app.command()
def train(
    source: SourceArgument = "chitchat",
    exclude: Annotated[Path | None, typer.Option(help="A file of films or dialogues to leave out.")] = None,
    allow_partial: Annotated[
        bool, typer.Option("--allow-partial", help="Train even if little of a file could be read.")
    ] = False,
) -> None:
    """Train both actors, each on its own half of a corpus."""
    from bot.cli.corpus_summary import format_summary
    from bot.cli.output import show_progress
    from config.settings import load_settings
    from engine.corpus.load import CorpusReader
    from engine.scenes import training
    from engine.scenes.factory import get_default_kind, load_scene_factory

    settings = load_settings()
    with show_progress() as progress:
        reader = CorpusReader(source, settings.home / "downloads", progress)
        corpus = reader.load(exclude)
    print(format_summary(reader.report), flush=True)
    reader.report.check_has_dialogue(source)
    if (messages := reader.report.list_partial_reads()) and not allow_partial:
        advice = "Fix or remove the file, or pass --allow-partial to train on what was read."
        raise YesandError("\n".join([*messages, advice]))
    with show_progress() as progress:
        summary = training.train_on_corpus(settings, corpus, progress)
        if get_default_kind(settings) == "improv":
            load_scene_factory(settings, progress=progress)  # Stores the routine index.
    if summary.share < 1:
        print(
            "This corpus is larger than the actors can use, so they were trained on a random sample of its "
            f"dialogues: about {min(100 * summary.share, 99):.2g}% of it, the same each time."
        )
    held_out_count = summary.held_out["classic" if settings.actor == "classic" else "modern"]
    print(
        f"Trained on {summary.corpus}: {summary.dialogues['A']:,} dialogues for actor A and "
        f"{summary.dialogues['B']:,} for actor B. "
        f"{held_out_count:,} human scenes are held out."
    )
