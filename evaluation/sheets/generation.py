"""Generation of the actors' versions of the scenes in a panel."""

import random
from collections.abc import Sequence

from config.errors import YesandError
from config.limits import MAX_SCENE_LINES, MAX_STARTER_LENGTH, check_limit
from engine.content.filter import ContentFilter
from engine.progress import ProgressCallback
from engine.scenes.blind import HUMAN, OPENING_LINES, make_opening_key
from engine.scenes.factory import SceneFactory
from evaluation.sheets.scenes import Opening


def sample_held_out_openings(factory: SceneFactory, limit: int, rng: random.Random) -> list[Opening]:
    """Return up to `limit` human scenes that pass the content filter, so profanity cannot identify them."""
    content_filter = ContentFilter()
    openings: dict[str, Opening] = {}
    for dialogue in rng.sample(factory.held_out, len(factory.held_out)):
        lines = list(dialogue.lines)
        if len(openings) < limit and content_filter.allows_dialogue(lines):
            openings[make_opening_key(lines)] = Opening(lines[:OPENING_LINES], len(lines), {HUMAN: lines})
    if not openings:
        raise YesandError("This corpus has no held-out dialogue to judge. Give openings with --scenes.")
    return list(openings.values())


def generate_versions(
    factory: SceneFactory,
    openings: Sequence[Opening],
    default_length: int,
    seed: int,
    progress: ProgressCallback,
) -> None:
    """Add a version by `factory.kind` to each of `openings`, after checking all against the limits."""
    for opening in openings:
        check_limit(MAX_STARTER_LENGTH, max(map(len, opening.lines)), "A starter", "characters")
        check_limit(MAX_SCENE_LINES, opening.length or default_length, "A scene", "lines")
    content_filter = ContentFilter()
    for index, opening in enumerate(openings):
        scene = factory.create_scene(
            opening.lines, opening.length or default_length, content_filter, seed + index
        )
        while not scene.is_finished:
            scene.generate_line()
        opening.versions[factory.kind] = [line.text for line in scene.lines]
        progress(f"Generating {factory.kind} scenes", index + 1, len(openings))
