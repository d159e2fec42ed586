"""Compares the converted graph with a float64 NumPy forward pass, on a small random checkpoint."""

import json

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import expit, log_softmax, softmax

from engine.models import llama_graph
from engine.models.language import TokenTree
from engine.models.runtime import open_session

WIDTH, HEADS, KEY_HEADS, HEAD_SIZE, MLP_WIDTH, LAYERS, VOCABULARY_SIZE = 128, 4, 2, 32, 512, 3, 600
STATE_LAYER, ROPE_THETA, EPSILON = 2, 1000, 1e-5
CONFIG = {
    "hidden_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_key_value_heads": KEY_HEADS,
    "num_hidden_layers": LAYERS,
    "rope_theta": ROPE_THETA,
    "rms_norm_eps": EPSILON,
}
LAYER_SHAPES = {
    "input_layernorm": (WIDTH,),
    "self_attn.q_proj": (WIDTH, WIDTH),
    "self_attn.k_proj": (KEY_HEADS * HEAD_SIZE, WIDTH),
    "self_attn.v_proj": (KEY_HEADS * HEAD_SIZE, WIDTH),
    "self_attn.o_proj": (WIDTH, WIDTH),
    "post_attention_layernorm": (WIDTH,),
    "mlp.gate_proj": (MLP_WIDTH, WIDTH),
    "mlp.up_proj": (MLP_WIDTH, WIDTH),
    "mlp.down_proj": (WIDTH, MLP_WIDTH),
}


def create_weights(rng):
    shapes = {"embed_tokens": (VOCABULARY_SIZE, WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.{i}.{name}": shape for i in range(LAYERS) for name, shape in LAYER_SHAPES.items()}
    return {
        name: (
            rng.uniform(0.5, 1.5, shape) if len(shape) == 1 else rng.normal(0, shape[1] ** -0.5, shape)
        ).astype(ml_dtypes.bfloat16)
        for name, shape in shapes.items()
    }


def apply_rms_norm(states):
    return states / np.sqrt(np.mean(states**2, axis=-1, keepdims=True) + EPSILON)


def apply_rope(heads):
    """Rotate each pair (i, i + HEAD_SIZE / 2) of `heads` [head, token, HEAD_SIZE], as a complex number."""
    angles = np.outer(np.arange(heads.shape[1]), ROPE_THETA ** (-np.arange(0, HEAD_SIZE, 2) / HEAD_SIZE))
    rotated = (heads[..., : HEAD_SIZE // 2] + 1j * heads[..., HEAD_SIZE // 2 :]) * np.exp(1j * angles)
    return np.concatenate([rotated.real, rotated.imag], axis=-1)


def run_reference(weights, token_ids):
    """Return the log-probabilities after each token, and the normalized hidden states of STATE_LAYER."""
    weights = {name: weight.astype(np.float64) for name, weight in weights.items()}
    states, count, layer_states = weights["embed_tokens"][token_ids], len(token_ids), []
    for index in range(LAYERS):
        layer = {name: weights[f"layers.{index}.{name}"] for name in LAYER_SHAPES}
        inputs = apply_rms_norm(states) * layer["input_layernorm"]
        queries, keys, values = (
            (inputs @ layer[f"self_attn.{part}_proj"].T).reshape(count, -1, HEAD_SIZE).swapaxes(0, 1)
            for part in "qkv"
        )
        keys, values = (np.repeat(heads, HEADS // KEY_HEADS, axis=0) for heads in (keys, values))
        scores = apply_rope(queries) @ apply_rope(keys).swapaxes(1, 2) / np.sqrt(HEAD_SIZE)
        attention = softmax(np.where(np.tri(count), scores, -np.inf), axis=-1)
        states = states + (attention @ values).swapaxes(0, 1).reshape(count, -1) @ layer["self_attn.o_proj"].T
        inputs = apply_rms_norm(states) * layer["post_attention_layernorm"]
        gate, up = inputs @ layer["mlp.gate_proj"].T, inputs @ layer["mlp.up_proj"].T
        states = states + (gate * expit(gate) * up) @ layer["mlp.down_proj"].T
        layer_states.append(apply_rms_norm(states))
    logits = (layer_states[-1] * weights["norm"]) @ weights["embed_tokens"].T
    return log_softmax(logits, axis=-1), layer_states[STATE_LAYER - 1]


@pytest.mark.parametrize(("seed", "prompt_length"), [(0, 1), (1, 12), (2, 90)])
def test_tree_scores_match_the_reference(tmp_path, monkeypatch, seed, prompt_length):
    rng = np.random.default_rng(seed)
    weights = create_weights(rng)
    save_file({f"model.{name}.weight": weight for name, weight in weights.items()}, tmp_path / "checkpoint")
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    monkeypatch.setattr(llama_graph, "_HIDDEN_STATE_LAYER", STATE_LAYER)
    llama_graph.convert_checkpoint(tmp_path / "config.json", tmp_path / "checkpoint", tmp_path / "model.onnx")
    prompt = rng.integers(1, VOCABULARY_SIZE, prompt_length).tolist()
    continuations = rng.integers(1, VOCABULARY_SIZE, (30, 7)).astype(np.uint16)
    continuations[:, :2] = rng.integers(1, 4, (30, 2))  # Shared prefixes.
    continuations[::3, 4:] = 0  # Padding.

    kv_cache = np.empty((LAYERS, 2, KEY_HEADS, prompt_length + continuations.size, HEAD_SIZE), np.float32)
    tree = TokenTree(open_session(tmp_path / "model.onnx", 1), kv_cache, prompt, continuations)
    for depth in (1, 2, 7):
        tree.expand_rows(np.arange(30), depth)

    log_prob_errors, state_errors = [], []
    for row, padded_ids in enumerate(continuations):
        ids = np.trim_zeros(padded_ids).tolist()
        log_probs, states = run_reference(weights, prompt + ids)
        expected = log_probs[prompt_length - 1 + np.arange(len(ids)), ids]
        log_prob_errors.extend(tree.log_probs[row, : len(ids)] - expected)
        state_errors.extend((tree.get_hidden_states(row) - states[prompt_length:]).ravel())
    # Log-probabilities and states both have a standard deviation near 1. The tolerance is for 8-bit weights.
    for errors in (log_prob_errors, state_errors):
        assert np.abs(errors).mean() < 0.09
        assert np.abs(errors).max() < 0.6
