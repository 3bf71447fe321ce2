"""A trained student, ready to classify texts. It also works as a scikit-learn classifier."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, starmap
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
from interval.students.shift import Baseline, Shift, Tally
from interval.students.student import Student
from interval.students.tokens import Vocabulary
from interval.task import ONE_CLASS, Label, names_in

if TYPE_CHECKING:
    from interval.students.explaining import TextExplanation

BATCH = 8192  # texts tokenised at a time, which bounds memory
Outcome = tuple[np.ndarray, np.ndarray, np.ndarray]  # rows' answers, confidence and probabilities


@dataclass(frozen=True)
class Said:
    """What the expert said, as far as a model can check it by itself."""

    binding: Sequence[Rule] = ()  # the first that holds decides
    guiding: Sequence[Rule] = ()  # these only shaped its training
    labels: Mapping[str, Label] = field(default_factory=dict)  # by `fingerprint`
    forbidding: Container[Rule] = ()  # those of the rules that say never to give their tag
    hinted: Collection[str] | None = None  # other texts that it was taught; None if unknown

    def taught(self, text: str) -> bool:
        return (own := fingerprint(text)) in self.labels or own in (self.hinted or ())


def fingerprint(text: str) -> str:
    """A model knows the texts that were labelled, without holding them."""
    return identity(text).hex()


@dataclass(frozen=True, eq=False)
class Decisions:
    """What a model makes of some rows."""

    labels: np.ndarray  # class names, or lists of tags
    positions: np.ndarray  # the same, as the task's answers among `Model.classes_`
    confidence: np.ndarray
    review: np.ndarray  # whether the operating point sends it to a person
    labelled: np.ndarray  # whether a label decided
    rules: np.ndarray  # or else, the first binding rule that holds; -1 if none does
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
        baseline: Baseline | None = None,
    ) -> None:
        self.classes, self.head, self.reader = list(classes), head, reader  # in the head's order
        self._order = sorted(range(len(classes)), key=self.classes.__getitem__)
        self.classes_ = np.array(sorted(classes), object)
        self.said, self.text_columns = said or Said(), list(text_columns)
        self.columns = columns_of(*(rule.condition for rule in self.said.binding))  # besides those
        self.point = point or OperatingPoint()
        # A project sets this for its student, which then works it out only if it is asked for.
        self.find_baseline: Callable[[], Baseline] = lambda: baseline or Baseline()
        self.factors, self.cascade = self.point.factors(self.classes_), cascade
        self.position = {name: at for at, name in enumerate(self.classes_)}
        favoured = self.point.factors(np.array(classes, object))
        self._student = Student(self.task, head, reader, cascade, favoured)

    def __repr__(self) -> str:
        return f"<interval.Model of {quote(self.classes_.tolist())}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"baseline": self.baseline, "find_baseline": None}

    @cached_property
    def baseline(self) -> Baseline:
        return self.find_baseline()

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

    def shift(self, texts: Any, decided: Decisions | None = None) -> Shift:
        """How many of these texts are unlike anything taught, and how the class shares moved.
        `decided` spares classifying them again."""
        corpus = as_corpus(texts, self.text_columns)
        labels = (decided or self.decide(corpus, recheck=False, with_probs=False)).labels
        return self.shift_of(Tally().count(labels[~corpus.blank]).draw(corpus.texts))

    def shift_of(self, seen: Tally) -> Shift:
        """The same for more texts than fit in memory."""
        return self.baseline.shift(seen, lambda texts: self.reader.read(texts)[1])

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
        corpus = as_corpus(given, self.text_columns)
        rows = np.arange(len(corpus.of_row)) if rows is None else rows
        rules, student = (
            self.ruled(corpus)[rows],
            partial(self._probs, corpus, known, recheck, mapper),
        )
        best, confidence, probs = self._outcome(corpus, rows, rules, student, with_probs)
        labelled = np.zeros(len(rows), bool)
        if self.said.labels:
            numbers, answers = self._labelled
            keys = corpus.identities(corpus.of_row[rows]).tolist()
            found = np.array([numbers.get(key, -1) for key in keys], int)
            at = np.flatnonzero(labelled := found >= 0)
            # Where the student agrees with a label, its own probabilities are kept.
            at = at[self.task.differ(answers[found[at]], best[at])]
            best[at], confidence[at], rules[labelled] = answers[found[at]], 1, -1
            probs[at] = self.task.targets(best[at], probs.shape[1])
        confidence = confidence.round(4)
        review = (confidence < (self.point.review_below or 0)) & ~labelled
        labels = self.task.labels(best, self.classes_)
        return Decisions(labels, best, confidence, review, labelled, rules, probs)

    def _outcome(
        self,
        corpus: Corpus,
        rows: np.ndarray,
        rules: np.ndarray,
        student: Callable[[np.ndarray], Iterator[np.ndarray]],
        with_probs: bool,
    ) -> Outcome:
        """Of the rules, and of the student where none holds."""
        best = np.array([*(self.position[rule.label] for rule in self.said.binding), 0])[rules]
        width, free = len(self.classes) * with_probs, np.flatnonzero(rules < 0)
        confidence, probs = np.ones(len(rows)), self.task.targets(best, width).astype(float)
        unique, inverse = np.unique(corpus.of_row[rows[free]], return_inverse=True)
        parts = [(best[:0], confidence[:0], probs[:0])]
        parts += [
            (*self.task.decision(p, self.factors), p[:, :width].copy()) for p in student(unique)
        ]
        best[free], confidence[free], probs[free] = (
            np.concatenate(each)[inverse] for each in zip(*parts, strict=True)
        )
        return best, confidence, probs

    def gives(self, decided: Decisions, name: str) -> np.ndarray:
        """Which rows got this class."""
        if name not in self.position:
            return np.zeros(len(decided.labels), bool)
        return self.task.have(decided.positions, self.position[name])

    def reads_with(self, encoder: Encoder) -> bool:
        """Whether features from this encoder will do for `decide`."""
        return isinstance(self.reader, Encoder) and self.reader.folder == encoder.folder

    def ruled(self, corpus: Corpus) -> np.ndarray:
        """For each row, the position of the binding rule that holds first, or -1."""
        return binding.deciding(self.said.binding, corpus, corpus)

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """The full student's own scores, texts × `classes_`, whatever rules and labels say."""
        return self.head.logits(*self.reader.read(texts))[:, self._order]

    def _probs(
        self, corpus: Corpus, known: Known | None, recheck: bool, mapper: Mapper, docs: np.ndarray
    ) -> Iterator[np.ndarray]:
        """The student's, for ascending docs, a batch at a time."""

        def tasks(some: np.ndarray, encoded: Any) -> Iterator[tuple[Any, ...]]:
            for batch in (some[at : at + BATCH] for at in range(0, len(some), BATCH)):
                yield corpus.read(batch.tolist()), encoded and encoded(batch), recheck

        read, logits = docs.searchsorted(known.docs if known else 0), self._student.logits
        here = starmap(logits, tasks(docs[:read], known and known.encoded))
        for own in chain(here, mapper(logits, tasks(docs[read:], None))):
            yield self.task.probabilities(own[:, self._order].astype(float))

    @cached_property
    def _labelled(self) -> tuple[dict[bytes, int], np.ndarray]:
        """The number of each labelled text, by its identity, and their answers."""
        positions = [
            list(map(self.position.__getitem__, names_in(own))) for own in self.said.labels.values()
        ]
        numbers = {bytes.fromhex(key): at for at, key in enumerate(self.said.labels)}
        return numbers, self.task.answers(positions, len(self.classes))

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
            classifier_tags=ClassifierTags(multi_label=self.task.multi_label),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
        )
