"""Words first: a student on tokens alone decides the texts that it is sure of, and the encoder
reads only the others."""

from dataclasses import dataclass

import numpy as np

from interval.corpus.bag import Bag
from interval.students.head import Head


@dataclass(frozen=True, eq=False)
class Cascade:
    head: Head  # it has no weights on the embedding
    gate: float  # the least margin at which it decides

    def logits(self, tokens: Bag) -> np.ndarray:
        return self.head.logits(tokens, np.zeros((len(tokens), 0), np.float32))
