"""A trained student, ready to classify texts. It also works as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from interval.errors import IntervalError, quote
from interval.features.bag import Bag
from interval.features.encoder import Encoder
from interval.learning.student import Head
from interval.learning.tokens import Vocabulary

_BATCH = 8192  # texts tokenised at a time, which bounds memory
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


class Model:
    """`classes_` is sorted, as in scikit-learn, and gives the order of `predict_proba`."""

    def __init__(self, classes: Sequence[str], head: Head, reader: Encoder | Vocabulary) -> None:
        self.classes, self.head, self.reader = list(classes), head, reader  # in the head's order
        self._order = sorted(range(len(classes)), key=self.classes.__getitem__)
        self.classes_ = np.array(sorted(classes), object)
        self.text_columns: list[str] = []  # those that it was taught on

    def __repr__(self) -> str:
        return f"<interval.Model of {quote(self.classes_.tolist())}>"

    def predict_proba(self, texts: Any) -> np.ndarray:
        """Texts × classes."""
        texts = as_texts(texts)
        batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
        parts = [self.proba_of(self.reader.pieces(batch)) for batch in batches]
        return np.concatenate([np.zeros((0, len(self.classes))), *parts])

    def predict(self, texts: Any) -> list[str]:
        return self.decide(self.predict_proba(texts))[0]

    def decide(self, probs: np.ndarray) -> tuple[list[str], list[float]]:
        """Each row's class and its confidence."""
        return self.classes_[probs.argmax(axis=1)].tolist(), probs.max(axis=1).round(4).tolist()

    def proba_of(
        self, tokens: Bag, embedding: np.ndarray | None = None, most: int | None = None
    ) -> np.ndarray:
        """`predict_proba` for texts that are already tokenised, and perhaps embedded. `most`
        bounds the close calls that are embedded again, closest first."""
        if isinstance(self.reader, Vocabulary):
            logits = self.head.logits(tokens, np.zeros((len(tokens), 0), np.float32))
        else:
            fast = self.reader.embed_pieces(tokens.rows()) if embedding is None else embedding
            logits = self.head.logits(tokens, fast)
            if len(close := self._close_calls(logits)[:most]):
                exact = self.reader.embed_pieces([tokens[at] for at in close], exact=True)
                logits[close] += (exact - fast[close]) @ self.head.dense
        return softmax(logits[:, self._order].astype(np.float64), axis=1)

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
