"""A project's student: trained once for each state of the log, and kept on disk in between."""

import hashlib
import shutil
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock

from interval.atomic import replacing
from interval.errors import IntervalError, Unavailable
from interval.features.encoder import Encoder
from interval.features.pool import Encoded, Pool
from interval.selection.turn import Fit
from interval.students import export
from interval.students.audit import Audit
from interval.students.model import BATCH, Decisions, Model
from interval.students.tokens import Vocabulary
from interval.teaching.snapshot import Snapshot

VERSION = 2  # raise it when training changes, so that students on disk are not used
_RECHECKED = 500  # close calls in a whole project; all of a large one's would take minutes


@dataclass(frozen=True, eq=False, kw_only=True)
class Trained(Snapshot):
    """With a student, which is `stale` while one that knows the latest answers is being trained."""

    pool: Pool
    model: Model
    stale: bool = False
    overview: Decisions | None = None  # of every doc of the pool, without the probabilities

    def decide(self, docs: Sequence[int] | np.ndarray, recheck: bool = True) -> Decisions:
        """`model.decide` for the project's own docs, from their features where it can."""
        docs, reader = np.asarray(docs, np.int64), self.model.reader
        texts = [self.corpus.texts[doc] for doc in docs.tolist()]
        if not (isinstance(reader, Encoder) and reader.folder == self.pool.encoder.folder):
            return self.model.decide(texts)
        most = recheck * _RECHECKED * BATCH // max(len(self.pool), BATCH)
        return self.model.decide(texts, lambda batch: self.pool.encoded(docs[batch]), most)

    def survey(self) -> Decisions:
        """The `overview`. It is redone after every answer, so close calls are not rechecked."""
        docs = np.arange(len(self.pool))
        parts = (
            self.decide(batch, False) for batch in np.array_split(docs, len(docs) // BATCH + 1)
        )
        labels, confidence = zip(*((part.labels, part.confidence) for part in parts), strict=True)
        return Decisions(np.concatenate(labels), np.concatenate(confidence), np.zeros(0))

    def audit(self) -> Audit:
        """The student's score on the audit labels, which it has never been trained on."""
        state = self.state
        predicted = self.decide(list(state.audited)).labels.tolist()
        return Audit.of(
            state.classes.names, predicted, list(map(state.name, state.audited.values()))
        )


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


def train(now: Snapshot, fit: Fit, kind: str, folder: Path, text_columns: list[str]) -> None:
    from interval.students.training import train_head

    pool, texts, taught = fit.pool, now.corpus.texts, (fit.pool, fit.evidence, fit.belief)
    reader: Encoder | Vocabulary = pool.encoder
    if kind == "tiny":
        docs = np.union1d(np.arange(len(pool)), fit.evidence.docs)
        reader = words = Vocabulary.learn([texts[doc] for doc in docs])

        def encoded(docs: np.ndarray) -> Encoded:
            return words.pieces([texts[doc] for doc in docs]), np.zeros((len(docs), 0), np.float32)

        head = train_head(*taught, encoded)
    elif kind == "finetune":
        from interval.students.finetune import finetune

        (folder / export.ENCODER).mkdir(parents=True)
        head = finetune(*taught, folder / export.ENCODER)
        export.copy_encoder(pool.encoder.folder, folder / export.ENCODER)
    else:
        head = train_head(*taught)
    model = Model(fit.evidence.classes, head, reader)
    model.text_columns = text_columns
    export.save(model, folder, with_encoder=False)
