"""A student's scores for texts, from as little of the encoder as will do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from interval.features.encoder import Encoded, Encoder
from interval.students.cascade import Cascade
from interval.students.head import Head
from interval.students.tokens import Vocabulary

# Fast arithmetic moves an embedding a little, and differently on each kind of processor. Where
# that could change the class, the text is embedded again in full precision. The bound is on the
# movement along any one direction, times the square root of the embedding's width.
_DRIFT = 0.2  # four times the standard deviation measured with 8 bits


@dataclass(frozen=True, eq=False)
class Student:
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
            logits, settled = self.cascade.decide(tokens, self.factors)

        def embed(at: np.ndarray, exact: bool = False) -> np.ndarray:
            return encoder.embed([texts[each] for each in at], tokens.take(at), exact)

        if len(read := np.flatnonzero(~settled)):
            vectors = known[1][read] if known else embed(read)
            logits[read] = self.head.logits(tokens.take(read), vectors)
            if recheck and len(close := self._close_calls(logits[read])):
                logits[read[close]] += (embed(read[close], True) - vectors[close]) @ self.head.dense
        return logits

    def _close_calls(self, logits: np.ndarray) -> np.ndarray:
        logits = logits + np.log(self.factors)
        weights, best = self.head.dense, logits.argmax(axis=1)
        gram = weights.T @ weights
        apart = np.sqrt(np.abs(np.diag(gram)[:, None] + np.diag(gram) - 2 * gram) / len(weights))
        leads = (logits.max(axis=1, keepdims=True) - logits) / (apart[best] + 1e-12)
        leads[np.arange(len(best)), best] = np.inf
        return np.flatnonzero(leads.min(axis=1) < _DRIFT)
