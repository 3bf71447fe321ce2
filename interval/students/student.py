"""A student's scores for texts, from as little of the encoder as will do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from interval.features.encoder import Encoded, Encoder
from interval.students.cascade import Cascade
from interval.students.head import Head
from interval.students.tokens import Vocabulary
from interval.task import Task

# Fast arithmetic moves an embedding a little, and differently on each kind of processor. Where
# that could change the class, the text is embedded again in full precision. The bound is on the
# movement along any one direction, times the square root of the embedding's width.
_DRIFT = 0.2  # four times the standard deviation measured with 8 bits


@dataclass(frozen=True, eq=False)
class Student:
    task: Task
    head: Head
    reader: Encoder | Vocabulary
    cascade: Cascade | None
    factors: np.ndarray  # of the operating point, for the head's classes

    def logits(
        self, texts: Sequence[str], known: Encoded | None = None, recheck: bool = True
    ) -> np.ndarray:
        """`known` has the texts as the reader has already read them."""
        if isinstance(self.reader, Vocabulary):
            return self.head.logits(*(known or self.reader.read(texts)))
        encoder, settled = self.reader, np.zeros(len(texts), bool)
        tokens = known[0] if known else encoder.pieces(texts)
        logits = np.empty((len(texts), len(self.factors)), np.float32)
        if self.cascade:
            logits = self.cascade.logits(tokens)
            settled = self.task.margins(logits, self.factors) >= self.cascade.gate

        def embed(at: np.ndarray, exact: bool = False) -> np.ndarray:
            return encoder.embed([texts[each] for each in at], tokens.take(at), exact)

        if len(read := np.flatnonzero(~settled)):
            vectors = known[1][read] if known else embed(read)
            logits[read] = self.head.logits(tokens.take(read), vectors)
            if recheck and len(close := self._close_calls(logits[read])):
                logits[read[close]] += (embed(read[close], True) - vectors[close]) @ self.head.dense
        return logits

    def _close_calls(self, logits: np.ndarray) -> np.ndarray:
        leads = self.task.leads(logits + np.log(self.factors), self.head.dense)
        return np.flatnonzero(leads * len(self.head.dense) ** 0.5 < _DRIFT)
