"""Terminal output: results on standard output, warnings and progress on standard error."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

import typer

from engine.progress import ProgressCallback

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]


def print_json_row(row: Mapping[str, object]) -> None:
    print(json.dumps(row, ensure_ascii=False), flush=True)


def print_warning(message: str) -> None:
    typer.echo(message, err=True)


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that draws one bar per step, or prints the step's name if there is no terminal."""
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True, markup=False, highlight=False)
    bars = rich.progress.Progress(
        *rich.progress.Progress.get_default_columns()[:3],
        rich.progress.TimeElapsedColumn(),
        console=console,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task_ids: dict[str, rich.progress.TaskID] = {}

    def update_progress(step: str, completed: int, total: int) -> None:
        if step not in task_ids:
            bars.start()
            task_ids[step] = bars.add_task(step)
            if bars.disable:
                console.print(f"{step}…")
        bars.update(task_ids[step], completed=completed, total=total)

    try:
        yield update_progress
    finally:
        if task_ids and not bars.disable:
            bars.stop()
