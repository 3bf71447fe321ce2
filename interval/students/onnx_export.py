"""A student as one ONNX graph, from token ids to class probabilities, with its tokenizer."""

import json
import warnings
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, normalizers

from interval.errors import IntervalError
from interval.features.encoder import Encoder
from interval.features.terms import PAIR_STRIDE
from interval.students.head import Head
from interval.students.model import Model
from interval.text.markup import APPROXIMATION


class _Terms(torch.nn.Module):
    """`Head.logits` without the embedding's part, in operations that ONNX has."""

    def __init__(self, head: Head, order: list[int]) -> None:
        super().__init__()
        self.bias = torch.tensor(head.bias[order])
        # One more entry, of no weight, stands for padding and for every unknown term.
        self.unknown = len(head.codes)
        self.codes = torch.cat([torch.tensor(head.codes), torch.tensor([PAIR_STRIDE**3])])
        self.scales = torch.cat([torch.tensor(head.scales), torch.zeros(1)])
        self.terms = torch.cat([torch.tensor(head.terms[:, order]), torch.zeros(1, len(order))])

    def _columns(self, found: torch.Tensor) -> torch.Tensor:
        """A binary search, unrolled: ONNX has no searchsorted."""
        at = torch.zeros_like(found)
        for power in reversed(range(self.unknown.bit_length())):
            further = (at + 2**power).clamp(max=self.unknown)
            at = torch.where(self.codes[further] <= found, further, at)
        return torch.where(self.codes[at] == found, at, self.unknown)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        pairs = (ids[:, :-1] + 1) * PAIR_STRIDE + ids[:, 1:]
        real = torch.cat([mask, mask[:, 1:]], 1) > 0
        columns = self._columns(torch.where(real, torch.cat([ids, pairs], 1), -1)).sort(1).values
        # A term counts once, however often it occurs.
        first = columns != torch.cat([columns[:, :1] * 0 - 1, columns[:, :-1]], 1)
        weights = self.scales[columns] * first.float()
        weights = weights / (weights.square().sum(1, keepdim=True) + 1e-12).sqrt()
        return (weights[:, :, None] * self.terms[columns]).sum(1) + self.bias


class _Graph(torch.nn.Module):
    """`Student.logits`. It runs the encoder on every text, then takes the stage that decides."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        order, self.cascade = [model.classes.index(name) for name in model.classes_], model.cascade
        self.terms, self.dense = _Terms(model.head, order), torch.tensor(model.head.dense[:, order])
        self.body = model.reader.in_torch() if isinstance(model.reader, Encoder) else None
        self.quick = _Terms(model.cascade.head, order) if model.cascade else None
        self.favour, self.tagged = torch.tensor(model.factors).log().float(), model.task.multi_label

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        logits = self.terms(ids, mask)
        if self.body is not None:
            logits = logits + self.body(ids, mask) @ self.dense
        if self.quick is not None and self.cascade:
            quick = self.quick(ids, mask)
            plain, favoured = (each.topk(2, 1).values for each in (quick, quick + self.favour))
            margin = torch.minimum(plain[:, :1] - plain[:, 1:], favoured[:, :1] - favoured[:, 1:])
            if self.tagged:
                margin = (quick + self.favour).abs().amin(1, keepdim=True)
            logits = torch.where(margin >= self.cascade.gate, quick, logits)
        return logits.sigmoid() if self.tagged else logits.softmax(1)


def save_onnx(model: Model, folder: Path) -> None:
    """Write model.onnx and tokenizer.json. The graph's metadata lists the classes, and for tags
    the probability from which each is given."""
    try:
        import onnx
    except ImportError:
        raise IntervalError("ONNX export needs the onnx extra. Run: pip install onnx") from None
    folder.mkdir()
    tokenizer = Tokenizer.from_str(model.reader.tokenizer.to_str())
    unmarking = [normalizers.Replace(Regex(pattern), new) for pattern, new in APPROXIMATION]
    tokenizer.normalizer = normalizers.Sequence([*unmarking, tokenizer.normalizer])
    tokenizer.enable_padding(pad_id=model.reader.pad)
    tokenizer.save(str(folder / "tokenizer.json"))
    file, ids = str(folder / "model.onnx"), torch.tensor([[5, 6, 7, 8], [5, 6, 7, 0]])
    axes = {0: "texts", 1: "tokens"}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Graph(model).eval(),
            (ids, (ids > 0).long()),
            file,
            dynamo=False,
            input_names=["input_ids", "attention_mask"],
            output_names=["probabilities"],
            dynamic_axes={"input_ids": axes, "attention_mask": axes, "probabilities": {0: "texts"}},
            opset_version=17,
        )
    graph = onnx.load(file, load_external_data=False)  # over 2 GB, the weights lie beside it
    about = {"classes": model.classes_.tolist()}
    about |= {"thresholds": (1 / (1 + model.factors)).tolist()} if model.task.multi_label else {}
    onnx.helper.set_model_props(graph, {name: json.dumps(own) for name, own in about.items()})
    onnx.save(graph, file)
