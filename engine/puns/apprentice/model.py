"""An apprentice's network and optimiser state: training steps, inference and serialisation."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path
from random import Random

import safetensors.torch
import torch
from torch.nn.utils import clip_grad_norm_

from engine.puns.apprentice.network import Seq2SeqNetwork
from engine.puns.apprentice.storage import CheckpointMetadata
from engine.puns.apprentice.vocabulary import END, PAD, START, TokenVocabulary, TrainingPair
from engine.puns.master.tokens import Tokens

# Title tokens are masked as unknown at this rate, which trains the network to copy unseen words.
_MASK_PROBABILITY = 0.1
_MAX_GRADIENT_NORM = 1.0
_INFERENCE_BATCH_SIZE = 256


class ApprenticeModel:
    def __init__(self, metadata: CheckpointMetadata, checkpoint_path: Path | None = None) -> None:
        self.metadata = metadata
        self._vocabulary = TokenVocabulary(metadata.tokens, metadata.output_size)
        torch.manual_seed(metadata.seed)
        self._network = Seq2SeqNetwork(self._vocabulary, metadata.hyperparameters.width)
        self._optimizer_state: dict[int, dict[str, torch.Tensor]] = {}
        if checkpoint_path:
            self._load_checkpoint(checkpoint_path)

    def train_iteration(
        self, pairs: Sequence[TrainingPair], rng: Random, on_step: Callable[[int], None]
    ) -> float:
        """Run `hyperparameters.steps` optimiser steps on `pairs`, and return the mean loss."""
        hyperparameters = self.metadata.hyperparameters
        pairs_by_length: defaultdict[int, list[TrainingPair]] = defaultdict(list)
        for pair in pairs:
            pairs_by_length[len(pair[0])].append(pair)
        optimizer = torch.optim.Adam(self._network.parameters(), hyperparameters.learning_rate, fused=True)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": self._optimizer_state})
        torch.manual_seed(rng.getrandbits(63))
        self._network.train()
        total_loss = 0.0
        for step in range(1, hyperparameters.steps + 1):
            # Taking the length from a random pair gives all pairs the same sampling probability.
            batch = rng.choices(pairs_by_length[len(rng.choice(pairs)[0])], k=hyperparameters.batch)
            loss = self._network.compute_loss(*self._encode_batch(batch, rng))
            optimizer.zero_grad()
            loss.backward()
            clip_grad_norm_(self._network.parameters(), _MAX_GRADIENT_NORM, foreach=True)
            optimizer.step()
            total_loss += loss.item()
            on_step(step)
        self._optimizer_state = optimizer.state_dict()["state"]
        return total_loss / hyperparameters.steps

    def generate_puns(self, titles: Sequence[Tokens], seed: int | None = None) -> list[tuple[Tokens, float]]:
        """Return a pun and its log probability per title: sampled with `seed`, or greedy if it is None."""
        rng = None if seed is None else torch.Generator().manual_seed(seed)
        indices_by_length: defaultdict[int, list[int]] = defaultdict(list)
        for index, title in enumerate(titles):
            indices_by_length[len(title)].append(index)
        self._network.eval()
        puns = {}
        for indices in indices_by_length.values():
            for batch in batched(indices, _INFERENCE_BATCH_SIZE, strict=False):
                inputs = [self._vocabulary.encode_tokens(titles[index], titles[index]) for index in batch]
                outputs, log_probs = self._network.generate_tokens(torch.tensor(inputs), rng)
                for index, ids, log_prob in zip(batch, outputs.tolist(), log_probs.tolist(), strict=True):
                    puns[index] = self._vocabulary.decode_ids(ids, titles[index]), log_prob
        return [puns[index] for index in range(len(titles))]

    def to_bytes(self) -> bytes:
        """Return the weights, optimiser state and metadata in safetensors format."""
        tensors = {f"network.{name}": tensor for name, tensor in self._network.state_dict().items()}
        for index, state in self._optimizer_state.items():
            tensors |= {f"adam.{index}.{name}": tensor for name, tensor in state.items()}
        return safetensors.torch.save(tensors, {"record": self.metadata.model_dump_json()})

    def _load_checkpoint(self, path: Path) -> None:
        weights = {}
        for key, tensor in safetensors.torch.load(path.read_bytes()).items():
            section, name = key.split(".", 1)
            if section == "network":
                weights[name] = tensor
            else:
                index, name = name.split(".")
                self._optimizer_state.setdefault(int(index), {})[name] = tensor
        self._network.load_state_dict(weights)

    def _encode_batch(self, batch: Sequence[TrainingPair], rng: Random) -> tuple[torch.Tensor, torch.Tensor]:
        max_length = max(len(pun) for _, pun in batch)
        titles, puns = [], []
        for title, pun in batch:
            masked = [token for token in title if rng.random() < _MASK_PROBABILITY]
            titles.append(self._vocabulary.encode_tokens(title, title, masked))
            padding = [PAD] * (max_length - len(pun))
            puns.append([START, *self._vocabulary.encode_tokens(pun, title, masked), END, *padding])
        return torch.tensor(titles), torch.tensor(puns)
