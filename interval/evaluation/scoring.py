"""Scoring a model on labelled texts that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interval.corpus.texts import Corpus
from interval.features.encoder import Encoded, Encoder
from interval.students.model import Decisions, Known, Model


@dataclass(frozen=True)
class Score:
    """Both from 0 to 100."""

    macro_f1: float
    accuracy: float

    @classmethod
    def of(cls, gold: Sequence[str], predicted: Sequence[str]) -> "Score":
        """The F1 is the mean over the classes that occur in either list."""
        right = Counter(a for a, b in zip(gold, predicted, strict=True) if a == b)
        f1 = [2 * right[name] / count for name, count in Counter([*gold, *predicted]).items()]
        return cls(round(100 * float(np.mean(f1)), 2), round(100 * right.total() / len(gold), 2))


@dataclass
class HeldOut:
    """Test texts. Their features are kept, since a learning curve scores many models on them."""

    texts: list[str]
    gold: list[str]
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
