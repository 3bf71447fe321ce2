"""A trained student, ready to classify texts. It also works as a scikit-learn classifier."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from interval.corpus.bag import Bag
from interval.errors import IntervalError, quote
from interval.features.encoder import Encoder
from interval.features.pool import Encoded
from interval.students.head import Head
from interval.students.tokens import Vocabulary
from interval.task import ONE_CLASS

BATCH = 8192  # texts tokenised at a time, which bounds memory
# Fast arithmetic moves an embedding a little, and differently on each kind of processor. Where
# that could change the class, the text is embedded again in full precision. The bound is on the
# movement along any one direction, times the square root of the embedding's width.
_DRIFT = 0.2  # four times the standard deviation measured with 8 bits


def as_texts(given: Any) -> list[str]:
    """The texts in a list, array, series, data-set column, or a table with one column."""
    if (
        isinstance(given, str | bytes)
        or not hasattr(given, "__getitem__")
        and not hasattr(given, "__iter__")
    ):
        raise IntervalError(f"Expected a list of texts, not {quote(given)}. Put it in a list.")
    shape: Any = getattr(given, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise IntervalError(f"The table has {shape[1]} columns. Pass the column of texts.")
        names = getattr(given, "column_names", None) or getattr(given, "columns", None)
        given = given[:, 0] if names is None else given[names[0]]
    texts = list(given)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise IntervalError(f"Item {position} is {quote(text)}, not a text. Pass strings only.")
        if not text.isascii():  # half of a cut emoji is no character, and tokenizers refuse it
            texts[position] = text.encode(errors="replace").decode()
    return texts


@dataclass(frozen=True, eq=False)
class Decisions:
    """What a model makes of some texts."""

    labels: np.ndarray  # class names
    confidence: np.ndarray
    probs: np.ndarray  # texts × classes, in the order of `Model.classes_`


class Model:
    """`classes_` is sorted, as in scikit-learn, and gives the order of `predict_proba`."""

    task = ONE_CLASS

    def __init__(self, classes: Sequence[str], head: Head, reader: Encoder | Vocabulary) -> None:
        self.classes, self.head, self.reader = list(classes), head, reader  # in the head's order
        self._order = sorted(range(len(classes)), key=self.classes.__getitem__)
        self.classes_ = np.array(sorted(classes), object)
        self.text_columns: list[str] = []  # those that it was taught on

    def __repr__(self) -> str:
        return f"<interval.Model of {quote(self.classes_.tolist())}>"

    def predict(self, texts: Any) -> list[str]:
        return self.decide(texts).labels.tolist()

    def predict_proba(self, texts: Any) -> np.ndarray:
        """Texts × classes."""
        return self.decide(texts).probs

    def decide(
        self,
        texts: Any,
        encoded: Callable[[slice], Encoded] | None = None,
        recheck: int | None = None,
    ) -> Decisions:
        """The one place where texts get their class. `encoded` gives a run of the texts as this
        model's encoder has already read them. `recheck` bounds the close calls in each batch that
        are embedded again, closest first."""
        texts = as_texts(texts)
        logits = np.zeros((len(texts), len(self.classes)))
        for start in range(0, len(texts), BATCH):
            batch = slice(start, start + BATCH)
            read = encoded(batch) if encoded else self._encode(texts[batch])
            logits[batch] = self._logits(*read, recheck)
        probs = self.task.probabilities(logits[:, self._order])
        best, confidence = self.task.decision(probs)
        return Decisions(self.classes_[best], confidence.round(4), probs)

    def _encode(self, texts: Sequence[str]) -> Encoded:
        tokens = self.reader.pieces(texts)
        if isinstance(self.reader, Vocabulary):
            return tokens, np.zeros((len(tokens), 0), np.float32)
        return tokens, self.reader.embed_pieces(tokens.rows())

    def _logits(self, tokens: Bag, embedding: np.ndarray, recheck: int | None) -> np.ndarray:
        logits = self.head.logits(tokens, embedding)
        rechecking = isinstance(self.reader, Encoder) and recheck != 0
        if rechecking and len(close := self._close_calls(logits)[:recheck]):
            exact = self.reader.embed_pieces([tokens[at] for at in close], exact=True)  # type: ignore[union-attr]
            logits[close] += (exact - embedding[close]) @ self.head.dense
        return logits

    def _close_calls(self, logits: np.ndarray) -> np.ndarray:
        weights, best = self.head.dense, logits.argmax(axis=1)
        gram = weights.T @ weights
        apart = np.sqrt(np.abs(np.diag(gram)[:, None] + np.diag(gram) - 2 * gram) / len(weights))
        leads = (logits.max(axis=1, keepdims=True) - logits) / (apart[best] + 1e-12)
        leads[np.arange(len(best)), best] = np.inf
        lead = leads.min(axis=1)
        return np.argsort(lead, kind="stable")[: (lead < _DRIFT).sum()]

    # scikit-learn's protocol, spelled out because importing its base classes takes two seconds.

    def fit(self, texts: Any = None, labels: Any = None) -> "Model":
        """Learns nothing: like scikit-learn's FrozenEstimator, the model is already trained."""
        return self

    def score(self, texts: Any, labels: Any) -> float:
        """Accuracy."""
        return float(np.mean(np.array(self.predict(texts), object) == np.array(labels, object)))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def set_params(self) -> "Model":
        return self

    def __sklearn_clone__(self) -> "Model":
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            "classifier",
            TargetTags(required=False),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
        )
