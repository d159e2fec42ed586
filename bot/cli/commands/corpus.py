"""yesand corpus"""

from collections import deque
from dataclasses import asdict
from typing import Annotated

import typer

from bot.cli.output import JsonFlag, print_json_row, print_warning, show_progress

app = typer.Typer()
commands = typer.Typer(help="Inspect a corpus without training on it.", no_args_is_help=True)
app.add_typer(commands, name="corpus")

SourceArgument = Annotated[
    str, typer.Argument(help="chitchat, cornell, or the path of a file, directory or zip.")
]


@commands.command("show")
def show_corpus(source: SourceArgument, as_json: JsonFlag = False) -> None:
    """Print each file's format, counts, sample and omissions. With --json, print every dialogue."""
    from bot.cli.corpus_summary import format_summary
    from config.settings import load_settings
    from engine.corpus.load import CorpusReader

    cache_directory = load_settings().home / "downloads"
    if as_json:
        reader = CorpusReader(source, cache_directory)
        for dialogue in reader.iter_dialogues():
            print_json_row(asdict(dialogue))
    else:
        with show_progress() as progress:
            reader = CorpusReader(source, cache_directory, progress)
            deque(reader.iter_dialogues(), maxlen=0)
    typer.echo(format_summary(reader.report), err=as_json)
    for message in reader.report.list_partial_reads():
        print_warning(f"{message} `yesand train` stops at this file.")
    reader.report.check_has_dialogue(source)
