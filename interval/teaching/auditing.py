"""Which texts an audit's labels stand for, and a student's score on them.

A label was drawn from one batch, or from all that the project had at the time. So a batch that was
added since is one that the audit knows nothing about.
"""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from interval import tuning
from interval.history.events import Audited, ClassNamed
from interval.store.batches import Batch
from interval.students.audit import Audit, stratified
from interval.task import Label
from interval.teaching.snapshot import Snapshot

if TYPE_CHECKING:  # it loads SciPy, which `status` and `label` have no use for
    from interval.teaching.training import Trained

_ENOUGH = 10  # labels of its own, for an audit to stand for a batch that came later


@dataclass(frozen=True)
class AuditReport(Audit):
    batches: list[str]  # those that it stands for
    texts: int  # their rows
    uncovered: list[str]  # the batches that it says nothing about
    out_of_date: bool
    scope: str  # all of that, in sentences


@dataclass(frozen=True, eq=False)
class Sample:
    """The audit labels that count, with their weights."""

    labels: list[Audited]
    weights: np.ndarray
    covered: list[Batch]
    uncovered: list[Batch]
    newer_class: str | None  # one that most of the labels could not have named

    @classmethod
    def of(cls, now: Snapshot, batch: Batch | None = None) -> "Sample":
        """For one batch, or for as many as it can stand for."""
        corpus, labels = now.corpus, list(now.state.tests.values())
        docs = np.array([label.doc for label in labels], int)
        unlabelled = ~np.isin(np.arange(len(corpus)), [*now.state.labels, *corpus.empty])
        scopes = [tuple(b for b in corpus.batches if _drawn_from(label, b)) for label in labels]
        # How densely each label's text was sampled, by all the draws that could have picked it.
        density, reached = np.zeros(len(docs)), np.zeros(len(corpus))
        for scope, draws in Counter(scopes).items():
            among = corpus.docs_of(scope) & unlabelled
            density += among[docs] * draws / max(among.sum(), 1)
            reached += among * draws

        def is_covered(each: Batch) -> bool:
            own = corpus.docs_of([each]) & unlabelled
            late = own & (2 * reached < len(labels))
            return bool(labels) and late[docs].sum() >= min(_ENOUGH, late.sum())

        covered = [batch] if batch else list(filter(is_covered, corpus.batches))
        kept = np.flatnonzero(corpus.docs_of(covered)[docs] & (density > 0))
        labels, weights = [labels[at] for at in kept], density.max(initial=0) / density[kept]
        weights *= [label.weight for label in labels]
        others = [each for each in corpus.batches if not batch and each not in covered]
        return cls(labels, weights, covered * bool(labels), others, _newer_class(now, labels))

    @property
    def out_of_date(self) -> bool:
        return bool(self.labels and self.uncovered)

    @property
    def scope(self) -> str:
        if not self.labels:
            return "There are no audit labels for these texts yet."
        said = [f"The audit stands for the {_named(self.covered)}."]
        if self.uncovered:
            said.append(f"It is out of date: it says nothing about the {_named(self.uncovered)}.")
        if self.newer_class:
            said.append(f"Most of its labels are older than the class “{self.newer_class}”.")
        return " ".join(said)


def _drawn_from(label: Audited, batch: Batch) -> bool:
    return label.batch == batch.id if label.batch is not None else batch.events < label.place


def _named(batches: list[Batch]) -> str:
    names = ", ".join(f"“{each.name}”" for each in batches[:5])
    more = f" and {len(batches) - 5} more batches" * (len(batches) > 5)
    return f"{sum(each.texts for each in batches):,} texts of {names}{more}"


def _newer_class(now: Snapshot, labels: list[Audited]) -> str | None:
    born = {event.class_id: event.id for event in reversed(list(now.state.of_kind(ClassNamed)))}
    newest = max(now.state.classes.all, key=lambda each: born[each.id], default=None)
    older = sum(label.id < born[newest.id] for label in labels) if newest else 0
    return newest.name if newest and 2 * older > len(labels) else None


def _shares(now: "Trained", sample: Sample) -> dict[Label, float] | None:
    """Of the classes that the student gives the texts that a sample stands for."""
    from interval.teaching.training import fair_rows

    lopsided = len(now.corpus.batches) > 1 and len(now.pool) < len(now.corpus)
    if lopsided or (sample.weights == 1).all():
        return None
    shared = now.model.reads_with(now.pool.encoder)  # or else each text is read again
    most = tuning.STUDENT_TEXTS if shared else tuning.SAMPLE
    indexed = np.arange(len(now.corpus)) < len(now.pool)
    others = now.decide(fair_rows(now, most, now.corpus.docs_of(sample.covered) & indexed), False)
    counts = Counter(others.labels[~others.labelled].tolist())
    return {name: count / counts.total() for name, count in counts.items()}


def predictions(now: "Trained", sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """The student's labels for a sample's texts, and what each of them weighs in its score."""
    predicted = now.decide(now.corpus.first_row[[label.doc for label in sample.labels]]).labels
    return predicted, stratified(predicted.tolist(), sample.weights, _shares(now, sample))


def audit(now: Snapshot, batch: Batch | None = None) -> AuditReport:
    """The student's score on labels that it was never trained on. If there are none, the snapshot
    needs no student."""
    from interval.teaching.training import Trained

    sample, names = Sample.of(now, batch), now.state.classes.names
    scores = Audit.of(names)
    if sample.labels and isinstance(now, Trained):
        predicted, weights = predictions(now, sample)
        given = list(map(now.state.name, sample.labels))
        scores = Audit.of(names, predicted.tolist(), given, weights.tolist())
    return AuditReport(
        **vars(scores),
        batches=[each.name for each in sample.covered],
        texts=sum(each.texts for each in sample.covered),
        uncovered=[each.name for each in sample.uncovered],
        out_of_date=sample.out_of_date,
        scope=sample.scope,
    )
