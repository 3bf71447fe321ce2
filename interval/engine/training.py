"""A project's students: trained when the log has changed, and kept on disk in between."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from filelock import FileLock

from interval.atomic import replacing
from interval.engine.core import Engine
from interval.engine.jobs import Latest, one_core
from interval.errors import IntervalError, Unavailable, unknown
from interval.features.encoder import Encoder, load_encoder
from interval.learning import export
from interval.learning.audit import Audit
from interval.learning.model import Model
from interval.learning.tokens import Vocabulary

KINDS = ("default", "tiny", "finetune")
VERSION = 1  # raise it when training changes, so that students on disk are not used
_PATIENCE = 0.05
_BATCH = 8192
_RECHECKED = 500  # close calls in a whole project; all of a large one's would take minutes


class Students:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._folder = engine.folder / "cache" / "students"
        self._latest = {kind: Latest(engine.stamp, partial(self._obtain, kind)) for kind in KINDS}

    def get(self, kind: str = "default", fresh: bool = True) -> Model:
        """The student for every answer so far. A live project's learns from the texts indexed so
        far and, unless it must be `fresh`, is the last one ready while the next one trains."""
        if kind not in KINDS:
            raise unknown("student", kind, KINDS)
        engine = self._engine
        names = engine.require_classes().classes.names
        engine.indexer.wait(1 if engine.live else None)
        if engine.live and not fresh:
            model = self._latest[kind].recent(_PATIENCE)
            if model.classes == names:
                return model
        return self._latest[kind].fresh()

    def _obtain(self, kind: str) -> Model:
        engine = self._engine
        digest = hashlib.blake2b(repr((VERSION, engine.stamp())).encode(), digest_size=8)
        folder = self._folder / f"{kind}-{digest.hexdigest()}"
        shared = load_encoder(engine.library().settings.encoder) if kind == "default" else None
        with engine.failures.watching("training"), one_core:
            try:
                # Under the lock, one process trains and the others read its result.
                with FileLock(self._folder / f"{kind}.lock"):
                    with suppress(IntervalError):
                        return export.load(folder, shared)
                    for stale in self._folder.glob(f"*{kind}-*"):
                        shutil.rmtree(stale, ignore_errors=True)
                    with replacing(folder) as draft:
                        self._train(kind, draft)
                    return export.load(folder, shared)
            except OSError as error:
                raise Unavailable(f"Cannot keep the model: {error}. Free some disk.") from error

    def _train(self, kind: str, folder: Path) -> None:
        from interval.learning.students import train_head

        _, fit = self._engine.fit(fresh=True)
        pool, taught = fit.pool, (fit.pool, fit.evidence, fit.belief)
        reader: Encoder | Vocabulary = pool.encoder
        if kind == "tiny":
            reader = Vocabulary.learn(pool.texts)
            head = train_head(*taught, reader.pieces(pool.texts), None)
        elif kind == "finetune":
            from interval.learning.finetune import finetune

            (folder / export.ENCODER).mkdir(parents=True)
            head = finetune(*taught, folder / export.ENCODER)
            export.copy_encoder(pool.encoder.folder, folder / export.ENCODER)
        else:
            head = train_head(*taught, pool.pieces, pool.embedding)
        model = Model(fit.evidence.classes, head, reader)
        model.text_columns = self._engine.store.get("text_columns")
        export.save(model, folder, with_encoder=False)

    def proba(self, model: Model, docs: Sequence[int] | np.ndarray) -> np.ndarray:
        """`model.predict_proba` for the project's own docs, from their features where it can."""
        pool, texts = self._engine.recent_pool(), self._engine.library().docs.texts
        docs = np.asarray(docs, np.int64)
        same = isinstance(model.reader, Encoder) and model.reader.folder == pool.encoder.folder
        cached = np.flatnonzero((docs < len(pool)) & same)
        rest = np.setdiff1d(np.arange(len(docs)), cached)
        probs = np.zeros((len(docs), len(model.classes)))
        most = _RECHECKED * _BATCH // max(len(pool), _BATCH)
        for at in range(0, len(cached), _BATCH):
            part = cached[at : at + _BATCH]
            embedding = pool.embedding[docs[part]].astype(np.float32)
            probs[part] = model.proba_of(pool.pieces.take(docs[part]), embedding, most)
        probs[rest] = model.predict_proba([texts[doc] for doc in docs[rest]])
        return probs

    def audit(self, kind: str = "default", fresh: bool = True) -> Audit:
        """A student's score on the audit labels, which it has never been trained on."""
        state = self._engine.state()
        given = [state.classes.of(entry.class_id).name for entry in state.audited.values()]
        predicted: list[str] = []
        if given:
            model = self.get(kind, fresh)
            predicted = model.decide(self.proba(model, list(state.audited)))[0]
        return Audit.of(state.classes.names, predicted, given)

    def close(self) -> None:
        for latest in self._latest.values():
            latest.close()
