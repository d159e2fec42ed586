"""Log-probabilities of many continuations of one prompt, from SmolLM2."""

import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from engine.models.hub import Repository
from engine.models.runtime import open_session

REPOSITORY = Repository("HuggingFaceTB/SmolLM2-360M", "f8027fd0eaeea54caa13c31d31b9fdc459c38b49")
_GRAPH_VERSION = 1  # Increment when the revision or the conversion changes.
_CHECKPOINT_DIRECTORY = "original"  # Outside the shared cache, so its 720 MB can be deleted after conversion.
_TOKENS_PER_PASS = 80
# Bounds time and memory. Some scripts take three tokens a character.
_MAX_PROMPT_TOKENS = 240

type Indices = NDArray[np.intp]


def prepare_model() -> Path:
    """Return the path of the ONNX model, downloading and converting the checkpoint on first use."""
    model = _get_model_path()
    if model.exists():
        return model
    with (
        FileLock(_get_cache_directory() / "converting.lock"),
        tempfile.TemporaryDirectory(dir=_get_cache_directory()) as temporary_directory,
    ):
        if not model.exists():
            from engine.models.llama_graph import convert_checkpoint

            output_directory = Path(temporary_directory, "graph")
            output_directory.mkdir()
            convert_checkpoint(*_fetch_checkpoint(), output_directory / model.name)
            output_directory.rename(model.parent)
            shutil.rmtree(_get_cache_directory() / _CHECKPOINT_DIRECTORY, ignore_errors=True)
    return model


def _fetch_checkpoint() -> tuple[Path, Path]:
    fetch = partial(REPOSITORY.fetch_file, cache_directory=_get_cache_directory() / _CHECKPOINT_DIRECTORY)
    return fetch("config.json"), fetch("model.safetensors")


def _get_model_path() -> Path:
    return _get_cache_directory() / f"graph-{_GRAPH_VERSION}" / "model.onnx"


def _get_cache_directory() -> Path:
    from huggingface_hub import cached_assets_path

    return cached_assets_path("yesand", REPOSITORY.name)


class TextTokenizer:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(REPOSITORY.fetch_file("tokenizer.json")).compile()

    def encode(self, text: str) -> list[int]:
        # A control token spelled out in `text` is encoded as ordinary characters.
        return self._tokenizer.encode(text, encode_special_tokens=True).ids

    def encode_batch(self, texts: Sequence[str], width: int) -> NDArray[np.uint16]:
        """Return one row of IDs per text, truncated to `width` and padded with 0, which no text yields."""
        table = np.zeros((len(texts), width), np.uint16)
        for row, text in zip(table, texts, strict=True):
            ids = self.encode(text)[:width]
            row[: len(ids)] = ids
        return table


class LanguageModel:
    def __init__(self, threads: int) -> None:
        self.tokenizer = TextTokenizer()
        self._session = open_session(prepare_model(), threads)
        layers, _, heads, _, size = self._session.get_inputs()[-1].shape
        self._kv_cache = np.empty((layers, 2, heads, 0, size), np.float32)

    def create_tree(self, prompt: str, continuations: NDArray[np.uint16], max_tokens: int) -> TokenTree:
        """Return an unexpanded tree for up to `max_tokens` nodes. It reuses the previous tree's cache."""
        ids = self.tokenizer.encode(prompt)[-_MAX_PROMPT_TOKENS:]
        if self._kv_cache.shape[3] < (required_size := len(ids) + max_tokens):
            self._kv_cache = np.empty(
                (*self._kv_cache.shape[:3], required_size, self._kv_cache.shape[4]), np.float32
            )
        return TokenTree(self._session, self._kv_cache, ids, continuations)

    def score_continuations(self, prompt: str, continuations: NDArray[np.uint16]) -> TokenTree:
        """Return the fully expanded tree of `continuations`."""
        tree = self.create_tree(prompt, continuations, int(np.count_nonzero(continuations)))
        tree.expand_rows(np.arange(len(continuations)), continuations.shape[1])
        return tree


class TokenTree:
    """A prefix tree of continuations of one prompt, evaluated incrementally so that callers can prune it.

    Evaluating a node fills in `log_probs` for the next token of each continuation through it, so column 0 is
    filled on construction.
    """

    def __init__(
        self,
        session: InferenceSession,
        kv_cache: NDArray[np.float32],
        prompt: list[int],
        continuations: NDArray[np.uint16],
    ) -> None:
        self.log_probs = np.zeros(continuations.shape, np.float32)
        self.depth = 0
        self.node_count = len(prompt)
        self._session = session
        self._kv_cache = kv_cache
        self._continuations = continuations
        self._nodes = np.full((len(continuations), continuations.shape[1] + 1), len(prompt) - 1, np.int32)
        self._attention_mask = np.zeros((kv_cache.shape[3],) * 2, bool)
        self._attention_mask[: self.node_count, : self.node_count] = np.tri(self.node_count, dtype=bool)
        self._hidden_states: dict[int, NDArray[np.float32]] = {}
        for start in range(0, self.node_count, _TOKENS_PER_PASS):
            nodes = np.arange(start, min(start + _TOKENS_PER_PASS, self.node_count))
            log_probs = self._run_forward_pass(nodes, np.array(prompt)[nodes])
        self.log_probs[:, 0] = log_probs[-1, continuations[:, 0]]

    def get_branch_ids(self, rows: Indices) -> Indices:
        """Return an ID per row, equal for rows that share their prefix and their next token."""
        return self._group_branches(rows, self.depth)[1]

    def expand_rows(self, rows: Indices, depth: int) -> None:
        """Evaluate `rows` to `depth` tokens. They must be a subset of the previous call's rows."""
        tokens, first_positions, start = [], [], self.node_count
        if depth > self.depth + 1:
            # Lexicographic order limits each forward pass to a few branches, and so to few cached nodes.
            rows = rows[np.lexsort(self._continuations[rows].T[::-1])]
        levels = range(self.depth, depth)
        for level in levels:
            positions = np.flatnonzero(self._continuations[rows, level])
            representatives, branch_ids = self._group_branches(rows[positions], level)
            new_nodes = self.node_count + np.arange(len(representatives))
            self._nodes[rows[positions], level + 1] = self.node_count + branch_ids
            parent_nodes = self._nodes[rows[positions[representatives]], level]
            self._attention_mask[new_nodes] = self._attention_mask[parent_nodes]
            self._attention_mask[new_nodes, new_nodes] = True
            self.node_count += len(representatives)
            tokens.append(self._continuations[rows[positions[representatives]], level])
            first_positions.append(positions[representatives])
        order = (
            np.argsort(np.concatenate(first_positions), kind="stable")
            if len(levels) > 1
            else np.arange(self.node_count - start)
        )
        row, column = np.nonzero(self._continuations[rows, self.depth + 1 : depth + 1])
        row, column = rows[row], column + self.depth + 1
        for batch in np.array_split(order, -(-len(order) // _TOKENS_PER_PASS)) if len(order) else ():
            log_probs = self._run_forward_pass(start + batch, np.concatenate(tokens)[batch])
            output_rows = np.full(self.node_count, -1)
            output_rows[start + batch] = np.arange(len(batch))
            parent_rows = output_rows[self._nodes[row, column]]
            cells = row[parent_rows >= 0], column[parent_rows >= 0]
            self.log_probs[cells] = log_probs[parent_rows[parent_rows >= 0], self._continuations[cells]]
        self.depth = depth

    def get_hidden_states(self, row: int) -> NDArray[np.float32]:
        """Return one hidden state per token of the fully evaluated continuation `row`."""
        length = np.count_nonzero(self._continuations[row])
        return np.stack([self._hidden_states[node] for node in self._nodes[row, 1 : length + 1].tolist()])

    def _group_branches(self, rows: Indices, level: int) -> tuple[Indices, Indices]:
        keys = self._nodes[rows, level].astype(np.int64) << 16 | self._continuations[rows, level]
        return np.unique(keys, return_index=True, return_inverse=True)[1:]

    def _run_forward_pass(self, nodes: Indices, tokens: NDArray[np.integer]) -> NDArray[np.float32]:
        mask = self._attention_mask[nodes]
        past = np.setdiff1d(np.flatnonzero(mask.any(axis=0)), nodes)
        feed = {
            "tokens": tokens.astype(np.int64),
            "positions": mask.sum(axis=1, dtype=np.float32) - 1,
            "mask": np.where(mask[:, np.concatenate([past, nodes])], np.float32(0), np.float32(-1e9)),
            "past": np.take(self._kv_cache, past, axis=3),
        }
        log_probs: NDArray[np.float32]
        log_probs, states, self._kv_cache[:, :, :, nodes] = self._session.run(None, feed)
        self._hidden_states.update(zip(nodes.tolist(), states, strict=True))
        return log_probs
