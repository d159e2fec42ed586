"""Trains the improv actor's tagger: python -m evaluation.fitting.tagger LABELS.jsonl

Each row has the `words` of a sentence, from `split_words`, with the `tags` and `relations` that a larger
parser gave them. Needs the apprentice extra, for PyTorch.
"""

import json
import random
import sys
from collections import defaultdict
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from engine.models.encoder import DIMENSIONS, SentenceEncoder
from engine.scenes.improv.grammar.tagger import DILATIONS, FEATURE_BUCKETS, WEIGHTS_PATH, hash_features

WIDTH = 128
EMBEDDING_WIDTH = 48
EPOCHS = 14
BATCH_SIZE = 48
LABEL_KINDS = ("tags", "relations")

type Sentence = dict[str, list[str]]
type Batch = tuple[Tensor, Tensor, Tensor, Tensor]


class TaggerNetwork(nn.Module):
    def __init__(self, label_counts: list[int]) -> None:
        super().__init__()
        self.embedding = nn.Embedding(FEATURE_BUCKETS, EMBEDDING_WIDTH)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.input = nn.Linear(DIMENSIONS + EMBEDDING_WIDTH, WIDTH)
        self.layers = [nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS]
        self.outputs = [nn.Linear(WIDTH, count, bias=False) for count in label_counts]
        self.registered = nn.ModuleList([*self.layers, *self.outputs])
        self.dropout = nn.Dropout(0.2)

    def forward(self, vectors: Tensor, features: Tensor) -> list[Tensor]:
        hidden = self.input(self.dropout(torch.cat([vectors, self.embedding(features).sum(dim=2)], dim=2)))
        for layer, dilation in zip(self.layers, DILATIONS, strict=True):
            padded = nn.functional.pad(hidden, (0, 0, dilation, dilation))
            window = torch.cat([padded[:, : hidden.shape[1]], hidden, padded[:, 2 * dilation :]], dim=2)
            hidden = hidden + self.dropout(torch.relu(layer(window)))
        return [output(hidden).transpose(1, 2) for output in self.outputs]


def strip_typography(sentence: Sentence) -> Sentence:
    """Return `sentence` as it might be typed in a hurry: lower case, with no commas or final mark."""
    words = sentence["words"]
    kept = [i for i, word in enumerate(words) if word != "," and (i < len(words) - 1 or word not in ".?!")]
    stripped = {key: [values[index] for index in kept or [0]] for key, values in sentence.items()}
    return stripped | {"words": [word if word == "I" else word.lower() for word in stripped["words"]]}


def build_batches(sentences: list[Sentence], labels: dict[str, list[str]]) -> list[Batch]:
    rows_by_length = defaultdict(list)
    for index, _, vectors in SentenceEncoder(2).encode_words([sentence["words"] for sentence in sentences]):
        sentence = sentences[index]
        features = [hash_features(word) for word in sentence["words"]]
        targets = ([labels[kind].index(label) for label in sentence[kind]] for kind in LABEL_KINDS)
        rows_by_length[len(vectors)].append(tuple(map(torch.tensor, (vectors, features, *targets))))
    return [
        tuple(map(torch.stack, zip(*batch, strict=True)))  # type: ignore[misc]
        for rows in rows_by_length.values()
        for batch in batched(random.sample(rows, len(rows)), BATCH_SIZE, strict=False)
    ]


def train_network(batches: list[Batch], label_counts: list[int]) -> TaggerNetwork:
    network = TaggerNetwork(label_counts)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=EPOCHS * len(batches))
    for _ in range(EPOCHS):
        for vectors, features, *targets in random.sample(batches, len(batches)):
            losses = map(nn.functional.cross_entropy, network(vectors, features), targets, strict=False)
            optimizer.zero_grad()
            (torch.stack(list(losses)).sum() * len(vectors) / BATCH_SIZE).backward()
            optimizer.step()
            schedule.step()
    return network.eval()


def save_network(network: TaggerNetwork, labels: dict[str, list[str]]) -> None:
    tensors = {
        "embedding": network.embedding.weight,
        "input": network.input.weight.T,
        "input_bias": network.input.bias,
        "layers": torch.stack([layer.weight.T for layer in network.layers]),
        "layer_biases": torch.stack([layer.bias for layer in network.layers]),
        "tag_output": network.outputs[0].weight.T,
        "relation_output": network.outputs[1].weight.T,
    }
    arrays = {name: tensor.detach().half().numpy() for name, tensor in tensors.items()}
    arrays |= {kind: np.array(values) for kind, values in labels.items()}
    np.savez_compressed(WEIGHTS_PATH, allow_pickle=False, **arrays)


def main(labels_path: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    sentences = [json.loads(row) for row in labels_path.read_text(encoding="utf-8").splitlines()]
    random.shuffle(sentences)
    labels = {kind: sorted({label for row in sentences for label in row[kind]}) for kind in LABEL_KINDS}
    held_out, training = sentences[:500], sentences[500:]
    training += map(strip_typography, training[::2])
    network = train_network(build_batches(training, labels), [len(labels[kind]) for kind in LABEL_KINDS])
    save_network(network, labels)
    batches = build_batches(held_out, labels)
    for index, kind in enumerate(LABEL_KINDS):
        hits = [(network(*batch[:2])[index].argmax(dim=1) == batch[2 + index]).flatten() for batch in batches]
        print(f"Agreement on held-out {kind}: {torch.cat(hits).float().mean():.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
