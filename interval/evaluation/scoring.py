"""Scoring a model on labelled texts that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interval.corpus.texts import Corpus
from interval.features.encoder import Encoded, Encoder
from interval.students.model import Decisions, Known, Model
from interval.task import Label, names_in


@dataclass(frozen=True)
class Score:
    """All from 0 to 100."""

    macro_f1: float
    accuracy: float  # for tags: the share of texts that get exactly their own
    micro_f1: float  # for one class, the same as the accuracy

    @classmethod
    def of(cls, gold: Sequence[Label], predicted: Sequence[Label]) -> "Score":
        """The macro-F1 is the mean over the classes that occur in either list."""
        pairs = list(zip(gold, predicted, strict=True))
        right = Counter(name for a, b in pairs for name in names_in(a) if name in names_in(b))
        both = Counter(name for label in [*gold, *predicted] for name in names_in(label))
        macro = np.mean([2 * right[name] / count for name, count in both.items()] or [1])
        micro = 2 * right.total() / both.total() if both else 1
        shares = macro, np.mean([a == b for a, b in pairs]), micro
        return cls(*(round(100 * float(share), 2) for share in shares))


@dataclass
class HeldOut:
    """Test texts. Their features are kept, since a learning curve scores many models on them."""

    texts: list[str]
    gold: Sequence[Label]
    features: Encoded | None = None
    recheck: bool = True  # as in `Model.decide`

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self.texts)

    def decide(self, model: Model, encoder: Encoder) -> Decisions:
        """From the kept features, if the model reads with this encoder."""
        if not model.reads_with(encoder):
            return model.decide(self._corpus)
        if self.features is None:
            self.features = encoder.read(self.texts)
        pieces, vectors = self.features
        known = Known(len(self.texts), lambda at: (pieces.take(at), vectors[at]))
        return model.decide(self._corpus, None, known, self.recheck)

    def score(self, model: Model, encoder: Encoder) -> Score:
        return Score.of(self.gold, self.decide(model, encoder).labels.tolist())
