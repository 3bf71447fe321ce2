"""The student's class for every indexed text, worked out once for each student."""

from dataclasses import dataclass

import numpy as np

from interval.engine.jobs import Latest
from interval.learning.answers import softmax
from interval.project import Project
from interval.review.views import usable_pool

_BATCH = 8192
_PATIENCE = 0.05


@dataclass(frozen=True, eq=False)
class Predicted:
    classes: list[str]
    best: np.ndarray  # for each indexed doc, a position in `classes`
    confidence: np.ndarray


class Predictions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._latest = Latest(project.engine.stamp, self._compute)
        self._last: Predicted | None = None

    def get(self, wait: bool) -> Predicted | None:
        """A live project gives the last ones ready, or, unless told to `wait`, None before the
        first. There are none without classes."""
        engine = self._project.engine
        names = engine.state().classes.names
        if len(names) < 2:
            return None
        if not engine.live:
            usable_pool(engine)  # the stamp changes as texts are indexed
        elif self._last and self._last.classes == names:
            return (self._latest.recent if wait else self._latest.cheap)(_PATIENCE)
        elif not wait:
            self._latest.refresh()
            return None
        return self._latest.fresh()

    def _compute(self) -> Predicted:
        model, pool = self._project.model(), usable_pool(self._project.engine)
        best, confidence = [], []
        for docs in np.array_split(np.arange(len(pool)), len(pool) // _BATCH + 1):
            # Not `proba_of`: it embeds close calls again, which takes minutes on a large pool.
            logits = model.head.logits(pool.pieces.take(docs), pool.embedding[docs].astype("f4"))
            best.append(logits.argmax(1))
            confidence.append(softmax(logits).max(1))
        self._last = Predicted(model.classes, np.concatenate(best), np.concatenate(confidence))
        return self._last

    def close(self) -> None:
        self._latest.close()
