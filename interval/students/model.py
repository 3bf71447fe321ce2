"""A trained student, ready to classify texts. It also works as a scikit-learn classifier."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import starmap
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from interval.cluster import Mapper
from interval.corpus.texts import Corpus
from interval.errors import quote
from interval.features.encoder import Encoded, Encoder
from interval.rules import Rule, binding
from interval.rules.language import columns_of
from interval.store.rows import identity
from interval.students.cascade import Cascade
from interval.students.head import Head
from interval.students.inputs import as_corpus, with_columns
from interval.students.labels import Labels
from interval.students.operating import OperatingPoint
from interval.students.student import Student
from interval.students.tokens import Vocabulary
from interval.task import ONE_CLASS

if TYPE_CHECKING:
    from interval.students.explaining import TextExplanation

BATCH = 8192  # texts tokenised at a time, which bounds memory


@dataclass(frozen=True)
class Said:
    """What the expert said, as far as a model can check it by itself."""

    binding: Sequence[Rule] = ()  # the first that holds decides
    guiding: Sequence[Rule] = ()  # these only shaped its training
    labels: Mapping[str, str] = field(default_factory=dict)  # classes by `fingerprint`


def fingerprint(text: str) -> str:
    """A model knows the texts that were labelled, without holding them."""
    return identity(text).hex()


@dataclass(frozen=True, eq=False)
class Decisions:
    """What a model makes of some rows."""

    labels: np.ndarray  # class names
    positions: np.ndarray  # of those in `Model.classes_`
    confidence: np.ndarray
    review: np.ndarray  # whether the operating point sends it to a person
    labelled: np.ndarray  # whether a label decided
    rules: np.ndarray  # or else, the position of the binding rule that did; -1 if none did
    probs: np.ndarray  # rows × classes, in the order of `Model.classes_`

    def source(self, at: int) -> str:
        return "label" if self.labelled[at] else "model" if self.rules[at] < 0 else "rule"


class Known(NamedTuple):
    """A corpus's first so many `docs`, as a model's reader has already read them."""

    docs: int
    encoded: Callable[[np.ndarray], Encoded]


class Model:
    """`classes_` is sorted, as in scikit-learn, and gives the order of `predict_proba`."""

    task = ONE_CLASS

    def __init__(
        self,
        classes: Sequence[str],
        head: Head,
        reader: Encoder | Vocabulary,
        said: Said | None = None,
        text_columns: Sequence[str] = (),
        point: OperatingPoint | None = None,
        cascade: Cascade | None = None,
    ) -> None:
        self.classes, self.head, self.reader = list(classes), head, reader  # in the head's order
        self._order = sorted(range(len(classes)), key=self.classes.__getitem__)
        self.classes_ = np.array(sorted(classes), object)
        self.said, self.text_columns = said or Said(), list(text_columns)
        self.columns = columns_of(*(rule.condition for rule in self.said.binding))  # besides those
        self.point = point or OperatingPoint()
        self._factors, self.cascade = self.point.factors(self.classes_), cascade
        self._student = Student(
            head, reader, cascade, self.point.factors(np.array(classes, object))
        )

    def __repr__(self) -> str:
        return f"<interval.Model of {quote(self.classes_.tolist())}>"

    def predict(self, texts: Any) -> Labels:
        """Takes texts, or a frame with the texts and the `columns` that the rules read."""
        return Labels(self.decide(texts, with_probs=False).labels)

    def predict_proba(self, texts: Any) -> np.ndarray:
        """Texts × classes."""
        return self.decide(texts).probs

    def explain(self, text: str, columns: Mapping[str, Any] | None = None) -> "TextExplanation":
        """The label or rule that decides a text's class, or else the words that weigh most."""
        from interval.students.explaining import explain

        return explain(self, text, columns)

    @staticmethod
    def rows(texts: Any, columns: Mapping[str, Sequence[Any]] | None = None) -> Corpus:
        """Texts with the cells of some columns, for `decide`."""
        return with_columns(as_corpus(texts, ()), columns)

    def decide(
        self,
        given: Any,
        rows: np.ndarray | None = None,
        known: Known | None = None,
        recheck: bool = True,
        with_probs: bool = True,
        mapper: Mapper = starmap,
    ) -> Decisions:
        """The one place where rows get their class: from the student, then a rule, then a label.

        Without `recheck`, close calls are not embedded again in full precision. `mapper` runs the
        batches that are not `known`.
        """
        corpus, said = as_corpus(given, self.text_columns), self.said
        rows = np.arange(len(corpus.of_row)) if rows is None else rows
        docs, position = corpus.of_row[rows], {name: at for at, name in enumerate(self.classes_)}
        rules = self.ruled(corpus)[rows]
        best = np.array([*(position[rule.label] for rule in said.binding), 0])[rules]
        confidence, probs = np.ones(len(rows)), np.zeros((len(rows), len(position) * with_probs))
        free = np.flatnonzero(rules < 0)
        unique, inverse = np.unique(docs[free], return_inverse=True)
        parts = [(best[:0], confidence[:0], probs[:0])]
        for logits in self._logits(corpus, unique, known, recheck, mapper):
            own = self.task.probabilities(logits[:, self._order].astype(float))
            parts.append((*self.task.decision(own, self._factors), own[:, : probs.shape[1]].copy()))
        best[free], confidence[free], probs[free] = (
            np.concatenate(each)[inverse] for each in zip(*parts, strict=True)
        )
        labels = np.full(len(rows), -1)
        if said.labels:
            labels[:] = [self._labelled.get(key, -1) for key in corpus.identities(docs).tolist()]
        # Where the student agrees with a label, its own probabilities are kept.
        corrected = (labels >= 0) & (labels != best)
        best[corrected], confidence[corrected] = labels[corrected], 1
        fixed = corrected | (rules >= 0)
        probs[fixed] = self.task.targets(best[fixed], probs.shape[1])
        rules[labels >= 0] = -1
        confidence = confidence.round(4)
        review = (confidence < (self.point.review_below or 0)) & (labels < 0)
        return Decisions(self.classes_[best], best, confidence, review, labels >= 0, rules, probs)

    def reads_with(self, encoder: Encoder) -> bool:
        """Whether features from this encoder will do for `decide`."""
        return isinstance(self.reader, Encoder) and self.reader.folder == encoder.folder

    def ruled(self, corpus: Corpus) -> np.ndarray:
        """For each row, the position of the binding rule that holds first, or -1."""
        return binding.deciding(self.said.binding, corpus, corpus)

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """The full student's own scores, texts × `classes_`, whatever rules and labels say."""
        return self.head.logits(*self.reader.read(texts))[:, self._order]

    def _logits(
        self, corpus: Corpus, docs: np.ndarray, known: Known | None, recheck: bool, mapper: Mapper
    ) -> Iterator[np.ndarray]:
        """Of ascending docs, a batch at a time."""

        def tasks(some: np.ndarray, encoded: Any) -> Iterator[tuple[Any, ...]]:
            for batch in (some[at : at + BATCH] for at in range(0, len(some), BATCH)):
                yield corpus.read(batch.tolist()), encoded and encoded(batch), recheck

        read = docs.searchsorted(known.docs if known else 0)
        yield from starmap(self._student.logits, tasks(docs[:read], known and known.encoded))
        yield from mapper(self._student.logits, tasks(docs[read:], None))

    @cached_property
    def _labelled(self) -> dict[bytes, int]:
        position = {name: at for at, name in enumerate(self.classes_)}
        return {bytes.fromhex(key): position[name] for key, name in self.said.labels.items()}

    # scikit-learn's protocol, spelled out because importing its base classes takes two seconds.

    def fit(self, texts: Any = None, labels: Any = None, sample_weight: Any = None) -> "Model":
        """Learns nothing: like scikit-learn's FrozenEstimator, the model is already trained."""
        return self

    def score(self, texts: Any, labels: Any, sample_weight: Any = None) -> float:
        """Accuracy."""
        right = np.array(self.predict(texts), object) == np.array(list(map(str, labels)), object)
        return float(np.average(right, weights=sample_weight))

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
