"""yesand scene, yesand duet"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from config.errors import YesandError

if TYPE_CHECKING:
    from config.settings import Settings
    from engine.scenes.factory import SceneFactory

app = typer.Typer()


class ActorKind(StrEnum):
    improv = "improv"
    modern = "modern"
    classic = "classic"


class RatingName(StrEnum):
    general = "general"
    mature = "mature"


Actor = Annotated[
    ActorKind | None,
    typer.Option(case_sensitive=False, help="improv plays routines; modern and classic play a corpus."),
]
Lines = Annotated[int | None, typer.Option(help="Lines in all, the opening included.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Play the same way every time.")]
Rated = Annotated[RatingName, typer.Option(case_sensitive=False, help="mature allows strong language.")]


@app.command()
def scene(
    opening: Annotated[
        list[str] | None, typer.Argument(metavar="[LINE [LINE]]", help="Put each line in quotes.")
    ] = None,
    lines: Lines = None,
    seed: Seed = None,
    actor: Actor = None,
    rating: Rated = RatingName.general,
    batch: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="JSON Lines, each with opening and length.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON row per scene.")] = False,
) -> None:
    """Play a scene in the terminal, from one line, two or none."""
    from bot.cli.terminal import play_scenes, read_batch
    from bot.show import starters
    from config.settings import load_settings
    from engine.content.filter import ContentFilter, Rating

    settings = load_settings()
    content_filter = ContentFilter(Rating(rating))
    length = starters.validate_length(settings.scene_lines if lines is None else lines)
    if batch and opening:
        raise YesandError("Give opening lines or --from, not both.")
    if len(opening or ()) > 2:
        raise YesandError(
            'A scene opens with at most two lines. Put each in quotes: yesand scene "Is it you?"'
        )
    openings = (
        read_batch(batch, length)
        if batch
        else [(starters.parse_opening(opening or (), content_filter), length)]
    )
    factory = prepare_scene_factory(settings, actor)
    scenes = (
        factory.create_scene(given, length, content_filter, None if seed is None else seed + row)
        for row, (given, length) in enumerate(openings)
    )
    watched = sys.stdout.isatty() and not (as_json or batch or seed is not None)
    play_scenes(settings, scenes, watched=watched, as_json=as_json)


@app.command()
def duet(
    first: Annotated[str | None, typer.Argument(metavar="[LINE]", help="Your first line.")] = None,
    lines: Lines = None,
    seed: Seed = None,
    actor: Actor = None,
    rating: Rated = RatingName.general,
) -> None:
    """Play a scene yourself, opposite one actor."""
    from bot.cli.terminal import play_duet
    from bot.show import starters
    from config.settings import load_settings
    from engine.content.filter import ContentFilter, Rating

    settings = load_settings()
    content_filter = ContentFilter(Rating(rating))
    length = starters.validate_length(settings.duet_lines if lines is None else lines)
    opening = starters.parse_opening([first], content_filter)
    factory = prepare_scene_factory(settings, actor)
    play_duet(
        settings,
        lambda line: factory.create_scene([line], length, content_filter, seed, is_duet=True),
        opening,
        content_filter,
    )


def prepare_scene_factory(settings: Settings, kind: str | None = None) -> SceneFactory:
    """Load the `kind` actors, training them first if this is their first use."""
    from bot.cli.output import show_progress
    from engine.scenes.factory import get_default_kind, load_scene_factory
    from engine.scenes.model_store import has_actors
    from engine.scenes.training import train_actors

    kind = kind or get_default_kind(settings)
    with show_progress() as progress:
        if kind != "improv" and not has_actors(settings.home):
            print(f"First run: training the {kind} actors. This happens once.", file=sys.stderr, flush=True)
            train_actors(settings, progress=progress)
        return load_scene_factory(settings, kind, progress)
