"""BERT-family networks as OpenVINO graphs, built straight from their safetensors weights.

Building the graph here, instead of converting it from PyTorch, starts in under a second without
importing torch, runs the last layer at a prompt's blank alone, and allows 8-bit arithmetic with one
scale per token, so that a text's vector does not depend on the texts batched with it.
"""

import threading
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count as usable_cores
from safetensors import safe_open

from interval.features.hiding import hidden
from interval.features.layout import first_position

# OpenVINO's model converter reports each import to its maker. We need only the runtime, whose
# package carries on when the converter cannot be imported.
with hidden("openvino.tools.ovc"):
    import openvino as ov
    from openvino import opset13 as op

# Checkpoints of one architecture spell their weights in several ways; these lead to BERT's.
_SPELLINGS = {
    "distilbert.": "",
    "roberta.": "",
    "bert.": "",
    "mpnet.": "",
    "attn.q": "self.query",
    "attn.k": "self.key",
    "attn.v": "self.value",
    "attn.o": "output.dense",
    "attention.LayerNorm": "attention.output.LayerNorm",
    "transformer.layer": "encoder.layer",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    ".gamma": ".weight",
    ".beta": ".bias",
    "cls.predictions.transform": "head",
    "cls.predictions": "head",
    "lm_head.layer_norm": "head.LayerNorm",
    "lm_head": "head",
    "vocab_transform": "head.dense",
    "vocab_layer_norm": "head.LayerNorm",
    "vocab_projector.weight": "head.decoder.weight",
    "vocab_projector": "head",
}


def _f32(value: Any) -> Any:
    return op.constant(np.asarray(value, np.float32))


def _bf16(value: np.ndarray) -> Any:
    """Rounded here, since OpenVINO would keep the full weights beside its rounded ones."""
    tensor = ov.Tensor(ov.Type.bf16, value.shape)
    np.right_shift(
        value.view(np.uint32) + 0x8000, 16, tensor.data.view(np.uint16), casting="unsafe"
    )
    return op.constant(tensor)


def _i32(value: Any) -> Any:
    return op.constant(np.asarray(value, np.int32))


def _cut(x: Any, ids: Any, axis: int) -> Any:
    """Along one axis, to the number of tokens in each row of `ids`."""
    length = op.gather(op.shape_of(ids, "i32"), _i32([1]), _i32(0))
    return op.slice(x, _i32([0]), length, _i32([1]), _i32([axis]))


def _distances() -> np.ndarray:
    """MPNet's bucket for each pair of positions: 16 each way, of which 8 hold one distance each
    and the others ever more, up to 128."""
    ahead = np.arange(512) - np.arange(512)[:, None]
    far = 8 + (np.log2(np.maximum(np.abs(ahead), 8) / 8) * 2).astype(int)
    return 16 * (ahead > 0) + np.where(np.abs(ahead) < 8, np.abs(ahead), np.minimum(far, 15))


class Weights(dict[str, str]):
    """A model's weights under BERT's names. Each is read when it is asked for, and not kept."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / "model.safetensors"
        with safe_open(self.file, "numpy") as saved:
            for name in saved.keys():  # noqa: SIM118
                self[reduce(lambda n, pair: n.replace(*pair), _SPELLINGS.items(), name)] = name

    def __getitem__(self, name: str) -> Any:
        with safe_open(self.file, "numpy") as saved:
            return saved.get_tensor(super().__getitem__(name)).astype(np.float32, copy=False)


class _Builder:
    def __init__(self, folder: Path, config: dict[str, Any], precision: str) -> None:
        self.weights, self.half = Weights(folder), precision == "bf16"
        self.int8, self.family = precision == "int8", config["model_type"]
        self.tied = config.get("tie_word_embeddings", True)
        self.heads = config.get("num_attention_heads") or config["n_heads"]
        self.layers = config.get("num_hidden_layers") or config["n_layers"]
        self.epsilon = config.get("layer_norm_eps", 1e-12)
        self.first_position = first_position(config)
        self.width = self.weights["embeddings.LayerNorm.weight"].size

    def norm(self, x: Any, name: str) -> Any:
        x = op.mvn(x, _i32([-1]), True, self.epsilon, "inside_sqrt")
        return x * _f32(self.weights[f"{name}.weight"]) + _f32(self.weights[f"{name}.bias"])

    def linear(self, x: Any, *names: str, exact: bool = False) -> list[Any]:
        """Apply several dense layers to one input, which is rounded to 8 bits once for all."""
        layers = [(self.weights[f"{n}.weight"], _f32(self.weights[f"{n}.bias"])) for n in names]
        if self.half:
            x = op.convert(x, "bf16")
            return [op.convert(op.matmul(x, _bf16(w), False, True), "f32") + b for w, b in layers]
        if exact or not self.int8:
            return [op.matmul(x, _f32(w), False, True) + b for w, b in layers]
        last = _i32([-1])
        scale = op.maximum(op.reduce_max(x, last, True), op.reduce_min(x, last, True) * _f32(-1))
        scale = scale + _f32(1e-6)
        low, high = _f32(-128 / 127), _f32(1)
        rounded = op.fake_quantize(x * (_f32(1) / scale), low, high, low, high, 256)
        return [op.matmul(rounded, _eight_bit(w), False, True) * scale + b for w, b in layers]

    def embed(self, ids: Any) -> Any:
        words, positions = (
            self.weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position")
        )
        untyped = self.family in ("distilbert", "mpnet")
        kind = 0 if untyped else self.weights["embeddings.token_type_embeddings.weight"][0]
        places = _cut(_f32(positions[self.first_position :] + kind), ids, 0)
        found = op.gather(_bf16(words) if self.half else _f32(words), ids, _i32(0))
        return self.norm(op.convert(found, "f32") + places, "embeddings.LayerNorm")

    def attend(self, query: Any, key: Any, value: Any, bias: Any) -> Any:
        size, order = self.width // self.heads, _i32([0, 2, 1, 3])
        q, k, v = (
            op.transpose(op.reshape(t, _i32([0, 0, self.heads, size]), True), order)
            for t in (query, key, value)
        )
        mixed = op.scaled_dot_product_attention(q, k, v, bias)
        return op.reshape(op.transpose(mixed, order), _i32([0, 0, self.width]), True)

    def layer(self, x: Any, bias: Any, index: int, only: Any = None) -> Any:
        at = f"encoder.layer.{index}"
        names = [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]
        if only is None:
            query, key, value = self.linear(x, *names)
        else:
            key, value = self.linear(x, *names[1:])
            x = op.gather(x, only, _i32(1), batch_dims=1)
            (query,) = self.linear(x, names[0])
        (mixed,) = self.linear(self.attend(query, key, value, bias), f"{at}.attention.output.dense")
        x = self.norm(x + mixed, f"{at}.attention.output.LayerNorm")
        (wide,) = self.linear(x, f"{at}.intermediate.dense")
        (narrow,) = self.linear(op.gelu(wide, "erf"), f"{at}.output.dense")
        return self.norm(x + narrow, f"{at}.output.LayerNorm")

    def network(self, at_blank: bool) -> Any:
        ids, mask, blank = (op.parameter([-1, size], np.int64) for size in (-1, -1, 1))
        bias = op.unsqueeze((op.convert(mask, "f32") - _f32(1)) * _f32(1e4), _i32([1, 2]))
        if self.family == "mpnet":
            by_distance = self.weights["encoder.relative_attention_bias.weight"]
            bias = bias + _cut(_cut(_f32(by_distance.T[None, :, _distances()]), ids, 2), ids, 3)
        x = self.embed(ids)
        for index in range(self.layers):
            x = self.layer(x, bias, index, blank if at_blank and index == self.layers - 1 else None)
        return ov.Model([x], [ids, mask, blank] if at_blank else [ids, mask])

    def head(self) -> Any:
        state = op.parameter([-1, self.width], np.float32)
        x = self.norm(
            op.gelu(self.linear(state, "head.dense", exact=True)[0], "erf"), "head.LayerNorm"
        )
        source = "embeddings.word_embeddings" if self.tied else "head.decoder"
        self.weights["head.weight"] = self.weights.get(f"{source}.weight", source)
        return ov.Model(self.linear(x, "head"), [state])


def _eight_bit(weight: np.ndarray) -> Any:
    step = np.maximum(np.abs(weight).max(axis=1, keepdims=True), 1e-12) / 127
    return op.convert(op.constant(np.rint(weight / step).astype(np.int8)), "f32") * _f32(step)


class Compiled:
    """A graph that several threads may call at once, each on its own core."""

    def __init__(self, graph: Any, precision: str, workers: int) -> None:
        self._model = ov.Core().compile_model(
            graph,
            "CPU",
            {
                "INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32",
                "NUM_STREAMS": str(workers),
                "ENABLE_CPU_PINNING": "NO",
            },
        )
        self._local = threading.local()

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        if not hasattr(self._local, "request"):
            self._local.request = self._model.create_infer_request()
        return self._local.request.infer(list(inputs))[0]


def best_precision(int8_is_safe: bool) -> str:
    """The fastest arithmetic that this processor has in hardware; emulated ones are far slower."""
    from numpy._core._multiarray_umath import __cpu_features__ as features

    if int8_is_safe and features.get("AVX512VNNI"):
        return "int8"
    return "bf16" if "BF16" in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"


class Bert:
    """The processor back end of `Network`."""

    def __init__(self, folder: Path, config: dict[str, Any], masked: bool, precision: str) -> None:
        self.workers = min(usable_cores(), 8)
        self.batch_tokens = 1024  # activations of this size stay in the processor's cache
        builder = _Builder(folder, config, precision)
        self.states = Compiled(builder.network(masked), precision, self.workers)
        if masked:
            self._head = Compiled(builder.head(), precision, 1)

    def logits(self, state: np.ndarray) -> np.ndarray:
        return self._head(state)
