"""The paper's loop: train, generate a pun per title, record metrics and extend the training pairs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from random import Random

from config.errors import YesandError
from engine.progress import ProgressCallback
from engine.puns.apprentice.metrics import compute_bleu_and_pinc
from engine.puns.apprentice.model import ApprenticeModel
from engine.puns.apprentice.options import Hyperparameters, Style
from engine.puns.apprentice.storage import CheckpointMetadata, IterationMetrics, TrainingDataset
from engine.puns.apprentice.vocabulary import TokenVocabulary, TrainingPair
from engine.puns.master.fitness import FitnessEvaluator
from engine.puns.master.tokens import Tokens, detokenize, tokenize


class ApprenticeTrainer:
    def __init__(self, dataset: TrainingDataset, create_evaluator: Callable[[str], FitnessEvaluator]) -> None:
        self._dataset = dataset
        self._get_evaluator = cache(create_evaluator)
        self._titles = {title: tokenize(title) for title in dataset.titles}
        self._master_puns, self._peer_puns = (
            {title: list(map(tokenize, texts)) for title, texts in puns.items()}
            for puns in (dataset.master_puns, dataset.peer_puns)
        )

    def create_model(self, style: Style, hyperparameters: Hyperparameters, seed: int) -> ApprenticeModel:
        """Return an untrained model. All styles share a vocabulary, so `seed` fixes the initial weights."""
        pairs = self._make_pairs(self._master_puns) + self._make_pairs(self._peer_puns)
        vocabulary = TokenVocabulary.from_pairs(pairs)
        metadata = CheckpointMetadata(
            style=style,
            hyperparameters=hyperparameters,
            seed=seed,
            dataset_hash=self._dataset.source_hash,
            stand_in_peers=self._dataset.stand_in_peers,
            tokens=vocabulary.tokens,
            output_size=vocabulary.output_size,
            food_by_token=self._dataset.food_by_token,
        )
        return ApprenticeModel(metadata)

    def select_training_pairs(self, style: Style) -> list[TrainingPair]:
        """Return the distinct master and peer (title, pun) pairs that `style` allows."""
        peer_puns = {
            title: [pun for pun in puns if style.uses_peer_pun(self._get_evaluator(title).accepts_pun(pun))]
            for title, puns in self._peer_puns.items()
        }
        pairs = self._make_pairs(self._master_puns if style.uses_master_puns else {}) + self._make_pairs(
            peer_puns
        )
        if not pairs:
            raise YesandError(f"The {style} apprentice has no training pairs. Add titles or peers.")
        return list(dict.fromkeys(pairs))

    def train_model(self, model: ApprenticeModel, progress: ProgressCallback) -> Iterator[IterationMetrics]:
        """Run the remaining iterations. `model` can be checkpointed at each yield."""
        metadata, hyperparameters = model.metadata, model.metadata.hyperparameters
        pairs = dict.fromkeys(self.select_training_pairs(metadata.style) + metadata.own_puns)

        def report_step(step: int) -> None:
            completed = len(metadata.history) * hyperparameters.steps + step
            total = hyperparameters.iterations * hyperparameters.steps
            progress(f"Training the {metadata.style} apprentice", completed, total)

        for iteration in range(len(metadata.history) + 1, hyperparameters.iterations + 1):
            example_count = len(pairs)
            # Reseeding each iteration makes a resumed run identical to an uninterrupted one.
            loss = model.train_iteration(list(pairs), Random(f"{metadata.seed} {iteration}"), report_step)
            outputs = model.generate_puns(list(self._titles.values()))
            puns = {title: pun for title, (pun, _) in zip(self._titles, outputs, strict=True)}
            accepted = {title: self._get_evaluator(title).accepts_pun(pun) for title, pun in puns.items()}
            for title, pun in puns.items():
                pair = (self._titles[title], pun)
                if pun and pair not in pairs and metadata.style.uses_own_pun(accepted[title]):
                    pairs[pair] = None
                    metadata.own_puns.append(pair)
            bleu_master, pinc_master = compute_bleu_and_pinc(puns, self._master_puns)
            bleu_peers, pinc_peers = compute_bleu_and_pinc(puns, self._peer_puns)
            metadata.latest_puns = {title: detokenize(title, pun) for title, pun in puns.items()}
            metrics = IterationMetrics(
                iteration=iteration,
                examples=example_count,
                loss=loss,
                bleu_master=bleu_master,
                bleu_peers=bleu_peers,
                pinc_master=pinc_master,
                pinc_peers=pinc_peers,
                liked=sum(accepted.values()) / len(accepted),
            )
            metadata.history.append(metrics)
            yield metrics

    def _make_pairs(self, puns_by_title: Mapping[str, Sequence[Tokens]]) -> list[TrainingPair]:
        return [(self._titles[title], pun) for title, puns in puns_by_title.items() for pun in puns]
