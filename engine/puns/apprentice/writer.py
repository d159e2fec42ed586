"""The PunWriter for a trained apprentice. Slow imports are deferred, because every pun command loads this."""

from random import Random

from config.errors import YesandError
from config.settings import Settings
from engine.puns.apprentice.dependencies import has_torch, require_torch
from engine.puns.apprentice.options import Style
from engine.puns.apprentice.vocabulary import MAX_TITLE_TOKENS
from engine.puns.foods import load_foods
from engine.puns.master.tokens import Tokens, detokenize, find_replacements, remove_punctuation, tokenize
from engine.puns.writer import Pun

# Sampled in addition to the greedy output, so that a repeated request can return a different pun.
_SAMPLE_COUNT = 64


def is_apprentice_available(settings: Settings) -> bool:
    return _select_style(settings) is not None and has_torch()


class ApprenticeWriter:
    def __init__(self, settings: Settings) -> None:
        require_torch()
        style = _select_style(settings)
        if style is None:
            requested = settings.apprentice_style or Style.AUTHORITATIVE
            raise YesandError(
                f"The apprentice is not trained. Run `yesand apprentice train --style {requested}`."
            )
        import torch

        from engine.puns.apprentice.model import ApprenticeModel
        from engine.puns.apprentice.storage import STAND_IN_NOTE, ApprenticeStore

        torch.set_num_threads(settings.threads)
        store = ApprenticeStore(settings.home)
        metadata = store.read_metadata(style)
        self._model = ApprenticeModel(metadata, store.get_checkpoint_path(style))
        self.note = f"By the {style} apprentice." + (f" {STAND_IN_NOTE}" if metadata.stand_in_peers else "")
        foods = load_foods(settings.home)
        allowed = {form.lower(): food.name for food in foods for form in (food.plural, food.name) if form}
        # Exclude foods that were banned after training.
        learned = {token: food for token, food in metadata.food_by_token.items() if food.lower() in allowed}
        self._food_by_token = learned | allowed

    def write_puns(self, title: str, food: str | None = None, seed: int | None = None) -> list[Pun]:
        tokens = tokenize(title)
        if not 0 < len(tokens) <= MAX_TITLE_TOKENS:
            return []
        outputs = self._model.generate_puns([tokens])
        outputs += self._model.generate_puns([tokens] * _SAMPLE_COUNT, Random(seed).getrandbits(63))
        return [
            Pun(title, detokenize(title, pun), food_name, round(log_prob, 4), "apprentice")
            for pun, log_prob in sorted(dict(outputs).items(), key=lambda output: -output[1])
            if (food_name := self._find_food(tokens, pun)) and food in (None, food_name)
        ]

    def _find_food(self, title: Tokens, pun: Tokens) -> str | None:
        """Return the first inserted food, or None if `pun` inserts a non-food or replaces every word."""
        title_words = remove_punctuation(title)
        if len(title_words) > 1 and set(title_words).isdisjoint(pun):
            return None
        foods = [self._food_by_token.get(new) for _, new in find_replacements(title, pun)]
        return foods[0] if foods and all(foods) else None


def _select_style(settings: Settings) -> Style | None:
    from engine.puns.apprentice.storage import ApprenticeStore

    trained_styles = ApprenticeStore(settings.home).list_trained_styles()
    preferred = (
        [Style(settings.apprentice_style)] if settings.apprentice_style else [Style.AUTHORITATIVE, *Style]
    )
    return next((style for style in preferred if style in trained_styles), None)
