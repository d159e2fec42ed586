"""The entry point. It registers the commands and reports expected errors without a traceback."""

import io
import sys
from typing import Annotated

import typer

from bot.cli.commands import apprentice, corpus, database, evaluate, export, host, play, pun, train
from config.errors import YesandError

app = typer.Typer(
    help="Two bots improvise scenes and food-pun film titles, and the audience votes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (play, train, corpus, pun, host, export, database, evaluate, apprentice):
    app.add_typer(module.app)


@app.callback(invoke_without_command=True)
def handle_global_options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(f"yesand {metadata.version('yesand')}")
        raise typer.Exit


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The output contains emoji, which the locale's encoding may not support.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    if isinstance(sys.stdin, io.TextIOWrapper):
        # An undecodable byte must not end a duet. Starter validation removes the surrogates.
        sys.stdin.reconfigure(errors="surrogateescape")
    try:
        _check_encoding(sys.argv[1:])
        app()
    except YesandError as error:
        sys.exit(f"yesand: {error}")
    except OSError as error:
        cause = f"Cannot use {error.filename}: {error.strerror}." if error.filename else error
        sys.exit(f"yesand: {cause}")


def _check_encoding(arguments: list[str]) -> None:
    """Reject `arguments` that contain surrogate escapes, which cannot be written to a file or database."""
    for argument in arguments:
        if (printable := argument.encode(errors="replace").decode()) != argument:
            raise YesandError(f'"{printable}" is not UTF-8 text. Enter it again, or rename the file.')
