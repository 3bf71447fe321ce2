"""A project's student: trained once for each state of the log, and kept on disk in between."""

import hashlib
import shutil
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path

import numpy as np
from filelock import FileLock

from interval import tuning
from interval.atomic import replacing
from interval.cluster import Mapper
from interval.errors import IntervalError, Unavailable
from interval.features.encoder import Encoded, Encoder
from interval.features.pool import Pool
from interval.rules.binding import can_bind
from interval.rules.language import uses
from interval.selection.turn import Fit
from interval.students import export
from interval.students.model import Decisions, Known, Model, Said, fingerprint
from interval.students.operating import OperatingPoint, Rehearsal
from interval.students.tagger import Tagger
from interval.students.tokens import Vocabulary
from interval.teaching.snapshot import Snapshot

Encode = Callable[[np.ndarray], Encoded]

VERSION = 6  # raise it when training changes, so that students on disk are not used


@dataclass(frozen=True, eq=False, kw_only=True)
class Trained(Snapshot):
    """With a student, which is `stale` while one that knows the latest answers is being trained."""

    pool: Pool
    model: Model
    stale: bool = False
    overview: Decisions | None = None  # of every row, with no class for those not in the pool

    def decide(
        self,
        rows: Sequence[int] | np.ndarray,
        recheck: bool = True,
        with_probs: bool = False,
        mapper: Mapper = starmap,
        model: Model | None = None,
    ) -> Decisions:
        """`model.decide` for the project's own rows, from their features where it can. Another
        `model` may stand in for the student."""
        model = model or self.model
        shared = model.reads_with(self.pool.encoder)
        known = Known(len(self.pool), self.pool.encoded) if shared else None
        return model.decide(self.corpus, np.asarray(rows, int), known, recheck, with_probs, mapper)

    def survey(self) -> Decisions:
        """The `overview`. It is redone after every answer, so close calls are not rechecked."""
        size, ruled = len(self.corpus.of_row), self.model.ruled(self.corpus) >= 0
        rows = np.flatnonzero((self.corpus.of_row < len(self.pool)) | ruled)
        decided = self.decide(rows, False)
        whole = Decisions(
            np.full(size, None),
            np.repeat(
                self.model.task.answers([self.model.task.unknown], len(self.model.classes)), size, 0
            ),
            np.full(size, np.nan),
            np.zeros(size, bool),
            np.zeros(size, bool),
            np.full(size, -1),
            np.zeros((size, 0)),
        )
        for name, values in vars(decided).items():
            getattr(whole, name)[rows] = values
        return whole


def kept(
    cache: Path, kind: str, stamp: Hashable, pool: Pool, make: Callable[[Path], None]
) -> Model:
    """The student for this stamp from the cache, after `make` has put it there if need be."""
    digest = hashlib.blake2b(repr((VERSION, stamp)).encode(), digest_size=8).hexdigest()
    folder, shared = cache / f"{kind}-{digest}", pool.encoder if kind == "default" else None
    try:
        with FileLock(cache / f"{kind}.lock"):  # one process trains, and the others read its result
            with suppress(IntervalError):
                return export.load(folder, shared)
            for old in cache.glob(f"*{kind}-*"):
                shutil.rmtree(old, ignore_errors=True)
            with replacing(folder) as draft:
                make(draft)
            return export.load(folder, shared)
    except OSError as error:
        raise Unavailable(f"Cannot keep the model: {error}. Free some disk.") from error


def _reading(now: Snapshot, fit: Fit, kind: str) -> tuple[Encoder | Vocabulary, Encode]:
    """What a kind of student reads with, and the project's docs as it reads them."""
    if kind != "tiny":
        return fit.pool.encoder, fit.pool.encoded
    read, sample = now.corpus.read, np.arange(min(len(fit.pool), tuning.STUDENT_TEXTS))
    words = Vocabulary.learn(read(np.union1d(sample, fit.evidence.docs).tolist()))
    return words, lambda docs: words.read(read(docs.tolist()))


def train(now: Snapshot, fit: Fit, kind: str, folder: Path, text_columns: list[str]) -> None:
    from interval.students.training import train_cascade, train_head

    (reader, encoded), taught = _reading(now, fit, kind), (fit.pool, fit.evidence, fit.belief)
    if kind == "finetune":
        from interval.students.finetune import finetune

        (folder / export.ENCODER).mkdir(parents=True)
        head = finetune(*taught, folder / export.ENCODER)
        export.copy_encoder(fit.pool.encoder.folder, folder / export.ENCODER)
    else:
        head = train_head(*taught, encoded)
    point, classes, cascade = chosen_point(now, fit, kind), fit.evidence.classes, None
    if kind == "default":
        factors = OperatingPoint(thresholds=point.thresholds).factors(np.array(classes, object))
        cascade = train_cascade(fit.pool, fit.evidence, head, factors)
    model = _kind(fit)(classes, head, reader, _said(now), text_columns, point, cascade)
    export.save(model, folder, with_encoder=False)


def rehearse(now: Snapshot, fit: Fit, kind: str = "default") -> Rehearsal:
    """Three students, each trained without a third of the docs. A student is surer of the texts
    that it learned from, so a threshold set on those would catch too little of new ones."""
    from interval.students.training import train_head

    def compute() -> Rehearsal:
        (reader, encoded), rows = _reading(now, fit, kind), fair_rows(now, tuning.STUDENT_TEXTS)
        said, folds = replace(_said(now), labels={}), now.corpus.of_row[rows] % 3
        probs = []
        for fold in range(3):
            head = train_head(fit.pool, fit.evidence, fit.belief, encoded, (fold, 3))
            model = _kind(fit)(fit.evidence.classes, head, reader, said)
            probs.append(model.decide(now.corpus, rows, Known(len(fit.pool), encoded), False).probs)
        unseen = np.array(probs)[folds, np.arange(len(rows))]
        return Rehearsal(unseen, (np.sum(probs, 0) - unseen) / 2, fit.evidence.task)

    return fit.pool.latest("rehearsal", (now.state.taught, len(now.corpus.of_row), kind), compute)


def _kind(fit: Fit) -> type[Model]:
    return Tagger if fit.evidence.task.multi_label else Model


def fair_rows(now: Snapshot, most: int, among: np.ndarray | None = None) -> np.ndarray:
    """Up to so many rows that have a text, at random: of the indexed docs, or of a mask of docs."""
    docs, most = now.corpus.of_row, min(most, tuning.STUDENT_CELLS // len(now.state.classes))
    fair = docs < len(now.pool or ()) if among is None else among[docs]
    rows = np.flatnonzero(fair & ~np.isin(docs, list(now.corpus.empty)))
    return np.random.default_rng(0).permutation(rows)[:most]


def chosen_point(now: Snapshot, fit: Fit, kind: str = "default") -> OperatingPoint:
    from interval.students.training import thresholds

    chosen, usual = now.state.point, thresholds(fit.pool, fit.evidence, fit.belief)
    if chosen.class_id is None or chosen.recall is None:
        return OperatingPoint(review_below=chosen.review_below, thresholds=usual)
    name = now.state.classes.of(chosen.class_id).name
    position = sorted(fit.evidence.classes).index(name)
    catching = rehearse(now, fit, kind).catching(position, chosen.recall)
    return OperatingPoint(name, chosen.recall, catching.factor, chosen.review_below, usual)


def _said(now: Snapshot) -> Said:
    state, texts = now.state, now.corpus.texts
    guiding = [known.rule for known in state.rules if known.in_use and not known.binds]
    examples = [] if state.classes.task.multi_label else state.examples  # each names only one tag
    return Said(
        [known.rule for known in now.binding()],
        [
            rule
            for rule in guiding
            if can_bind(rule.condition) and not uses(rule.condition, "column")
        ],
        {fingerprint(example.text): state.name(example) for example in examples}
        | {fingerprint(texts[doc]): state.name(label) for doc, label in state.by_people.items()},
        {known.rule for known in state.rules if known.forbids},
        {fingerprint(example.text) for example in state.examples}
        | {fingerprint(texts[doc]) for doc, label in state.labels.items() if label.automatic},
    )
