"""Converts a Llama-style checkpoint to an 8-bit ONNX graph that scores a tree of tokens.

Published exports evaluate one sequence at a time. This graph takes its attention mask and positions as
inputs, so hundreds of candidate lines share one evaluation of the prompt.

Inputs: `tokens` and `positions` [new]; `mask` [new, past + new], added to the attention scores; `past`
[layers, 2, key heads, past, head size].
Outputs: `log_probs` [new, vocabulary]; `states` [new, width], one layer's hidden state; and
`present`, the new tokens' keys and values in the layout of `past`.
"""

import json
from pathlib import Path
from typing import Any, BinaryIO

import ml_dtypes  # noqa: F401  (registers the checkpoint's bfloat16 with NumPy)
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_PAGE_BYTES = 65536  # ONNX Runtime memory-maps weights that are aligned to this size.
_ROTATION_BLOCK_SIZE = 32
_HIDDEN_STATE_LAYER = 21  # Of 32. Its hidden state best predicts the ratings of lines.


def convert_checkpoint(config_path: Path, checkpoint: Path, output_path: Path) -> None:
    config = json.loads(config_path.read_text(encoding="utf-8"))
    with output_path.with_suffix(".weights").open("wb") as weight_file:
        graph = _DecoderBuilder(config, checkpoint, _GraphBuilder(weight_file)).build_graph()
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), output_path)


def _create_rotation(size: int) -> NDArray[np.float32]:
    return np.linalg.qr(np.random.default_rng(0).standard_normal((size, size)))[0].astype(np.float32)


def _quantize_rows(rows: NDArray[np.float32], max_abs: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / max_abs
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _GraphBuilder:
    """Collects nodes. Large constants are streamed to `weight_file`, which bounds peak memory."""

    def __init__(self, weight_file: BinaryIO) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weight_file = weight_file

    def add_node(self, op_type: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        output = name or f"v{len(self.nodes)}"
        names = [
            value if isinstance(value, str) else self._add_constant(np.asarray(value)) for value in inputs
        ]
        self.nodes.append(helper.make_node(op_type, names, [output], **attributes))
        return output

    def _add_constant(self, value: NDArray[Any]) -> str:
        tensor = numpy_helper.from_array(value, f"c{len(self.constants)}")
        if value.nbytes >= _PAGE_BYTES:
            offset = self._weight_file.seek(-(-self._weight_file.tell() // _PAGE_BYTES) * _PAGE_BYTES)
            self._weight_file.write(tensor.raw_data)
            external_data = {
                "location": Path(self._weight_file.name).name,
                "offset": offset,
                "length": value.nbytes,
            }
            tensor = TensorProto(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims)
            tensor.data_location = TensorProto.EXTERNAL
            for key, entry in external_data.items():
                tensor.external_data.add(key=key, value=str(entry))
        self.constants.append(tensor)
        return tensor.name


class _DecoderBuilder:
    def __init__(self, config: dict[str, Any], checkpoint: Path, graph: _GraphBuilder) -> None:
        self._config = config
        self._checkpoint = checkpoint
        self._graph = graph
        self._op = graph.add_node
        self._width: int = config["hidden_size"]
        self._heads: int = config["num_attention_heads"]
        self._key_heads: int = config["num_key_value_heads"]
        self._head_size = self._width // self._heads
        # The hidden state has outlier channels that 8 bits cannot represent. An orthogonal rotation spreads
        # them over all channels without changing the model's output.
        self._rotation = _create_rotation(self._width)

    def build_graph(self) -> onnx.GraphProto:
        op = self._op
        embeddings = self._load_weight("embed_tokens")
        table, scales = _quantize_rows(embeddings @ self._rotation, max_abs=127)
        state = op("Cast", op("Gather", table, "tokens"), to=TensorProto.FLOAT)
        state = op("Mul", state, op("Gather", scales[:, None], "tokens"))
        self._add_rotary_tables()
        present = []
        for layer in range(self._config["num_hidden_layers"]):
            attention_output, layer_cache = self._add_attention(state, layer)
            present.append(layer_cache)
            state = op("Add", state, attention_output)
            state = op("Add", state, self._add_feed_forward(state, layer))
            if layer + 1 == _HIDDEN_STATE_LAYER:
                op("Identity", self._add_linear(self._add_rms_norm(state), self._rotation), name="states")
        op("Concat", *present, axis=0, name="present")
        logits = self._add_input_projection(state, "norm", embeddings)
        op("LogSoftmax", logits, axis=1, name="log_probs")
        int64, float32 = TensorProto.INT64, TensorProto.FLOAT
        inputs = [
            helper.make_tensor_value_info("tokens", int64, ["new"]),
            helper.make_tensor_value_info("positions", float32, ["new"]),
            helper.make_tensor_value_info("mask", float32, ["new", "all"]),
            helper.make_tensor_value_info(
                "past", float32, [len(present), 2, self._key_heads, "past", self._head_size]
            ),
        ]
        outputs = [
            helper.make_tensor_value_info(name, float32, None) for name in ("log_probs", "states", "present")
        ]
        return helper.make_graph(self._graph.nodes, "decoder", inputs, outputs, self._graph.constants)

    def _load_weight(self, name: str) -> NDArray[np.float32]:
        # Reopened per tensor, because an open file keeps every accessed page resident.
        with safe_open(self._checkpoint, "np") as weights:
            weight: NDArray[np.float32] = weights.get_tensor(f"model.{name}.weight").astype(np.float32)
        return weight

    def _add_linear(self, rows: str, weight: NDArray[np.float32]) -> str:
        """Add an 8-bit matrix product with one scale per token, so results do not depend on the batch."""
        op = self._op
        max_abs = op("Add", op("ReduceMax", op("Abs", rows), [1]), np.float32(1e-12))
        step, zero = np.float32(1 / 127), np.uint8(128)
        quantized = op("QuantizeLinear", op("Div", rows, max_abs), step, zero)
        # Larger weights would overflow the 16-bit sums of processors that lack VNNI.
        table, scales = _quantize_rows(weight, max_abs=64)
        product = op("MatMulIntegerToFloat", quantized, table.T, step, scales, zero, domain="com.microsoft")
        return op("Mul", product, max_abs)

    def _add_rms_norm(self, state: str) -> str:
        ones = np.ones(self._width, np.float32)
        return self._op("SimplifiedLayerNormalization", state, ones, epsilon=self._config["rms_norm_eps"])

    def _add_input_projection(self, state: str, norm: str, weight: NDArray[np.float32]) -> str:
        return self._add_linear(
            self._add_rms_norm(state), (weight * self._load_weight(norm)) @ self._rotation
        )

    def _add_output_projection(self, rows: str, name: str) -> str:
        """Add the projection `name`. Outliers in `rows` are spread by a blockwise rotation at run time."""
        op, weight, rotation = self._op, self._load_weight(name), _create_rotation(_ROTATION_BLOCK_SIZE)
        rotated = op("MatMul", op("Reshape", rows, [-1, _ROTATION_BLOCK_SIZE]), rotation)
        rotated_weight = (weight.reshape(-1, _ROTATION_BLOCK_SIZE) @ rotation).reshape(weight.shape)
        return self._add_linear(
            op("Reshape", rotated, [-1, weight.shape[1]]), self._rotation.T @ rotated_weight
        )

    def _add_rotary_tables(self) -> None:
        op, size = self._op, self._head_size
        frequencies = (self._config["rope_theta"] ** (-np.arange(0, size, 2) / size)).astype(np.float32)
        column = op("Unsqueeze", "positions", [1])
        self._cosines = op("Cos", op("Mul", column, np.concatenate([frequencies, frequencies])))
        self._sines = op("Sin", op("Mul", column, np.concatenate([-frequencies, frequencies])))

    def _add_attention(self, state: str, layer: int) -> tuple[str, str]:
        op, size, heads, key_heads = self._op, self._head_size, self._heads, self._key_heads
        name = f"layers.{layer}"
        query, key, value = (self._load_weight(f"{name}.self_attn.{part}_proj") for part in "qkv")
        packed = self._add_input_projection(
            state, f"{name}.input_layernorm", np.vstack([query / size**0.5, key, value])
        )
        packed = op("Transpose", op("Reshape", packed, [0, -1, size]), perm=[1, 0, 2])
        rotated = self._add_slice(packed, 0, heads + key_heads, axis=0)
        first_half, second_half = (
            self._add_slice(rotated, 0, size // 2, axis=2),
            self._add_slice(rotated, size // 2, size, axis=2),
        )
        swapped = op("Mul", op("Concat", second_half, first_half, axis=2), self._sines)
        rotated = op("Add", op("Mul", rotated, self._cosines), swapped)
        keys = self._add_slice(rotated, heads, heads + key_heads, axis=0)
        values = self._add_slice(packed, heads + key_heads, heads + 2 * key_heads, axis=0)
        layer_cache = op("Reshape", op("Concat", keys, values, axis=0), [1, 2, key_heads, -1, size])
        past = op("Gather", "past", layer)
        keys = op("Unsqueeze", op("Concat", op("Gather", past, 0), keys, axis=1), [1])
        values = op("Unsqueeze", op("Concat", op("Gather", past, 1), values, axis=1), [1])
        queries = op(
            "Reshape", self._add_slice(rotated, 0, heads, axis=0), [key_heads, heads // key_heads, -1, size]
        )
        scores = op("Add", op("MatMul", queries, op("Transpose", keys, perm=[0, 1, 3, 2])), "mask")
        weighted_values = op(
            "Transpose", op("MatMul", op("Softmax", scores, axis=-1), values), perm=[2, 0, 1, 3]
        )
        return self._add_output_projection(weighted_values, f"{name}.self_attn.o_proj"), layer_cache

    def _add_feed_forward(self, state: str, layer: int) -> str:
        op, name = self._op, f"layers.{layer}"
        gate, up = (
            self._add_input_projection(
                state, f"{name}.post_attention_layernorm", self._load_weight(f"{name}.mlp.{part}_proj")
            )
            for part in ("gate", "up")
        )
        return self._add_output_projection(
            op("Mul", op("Mul", gate, op("Sigmoid", gate)), up), f"{name}.mlp.down_proj"
        )

    def _add_slice(self, value: str, start: int, end: int, axis: int) -> str:
        return self._op("Slice", value, [start], [end], [axis])
