"""The teacher's features: several views of a text, side by side."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from interval import tuning, vectors
from interval.features.pool import Pool
from interval.teachers import views
from interval.teachers.views import View
from interval.teachers.working import WorkingSet, of_sample


@dataclass(frozen=True, eq=False)
class Space:
    """The plain space has the embedding, the terms and then each template. A topical one has the
    topic encoder's view second, and each text's neighbourhood last. Those say much the same, so it
    is `turned` to its leading components."""

    views: list[View]
    shares: list[float]  # of the variance, for each view and then the neighbourhood
    widths: list[int]
    features: np.ndarray  # working set × columns; each row has about length 1
    working: WorkingSet
    neighbourhood: Callable[[np.ndarray], np.ndarray] | None = None
    turned: np.ndarray | None = None
    _inverses: dict[float, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, pool: Pool, topical: bool = False) -> "Space":
        """Of the pool's sample."""
        return of_sample(pool, ("space", topical), _topical if topical else _plain)

    def over(self, pool: Pool, working: WorkingSet | None) -> "Space":
        """With the same columns, and rows for the docs that were drawn too."""
        if working is None or not len(working.drawn):
            return self

        def extend(_: Pool) -> Space:
            features = np.vstack([self.features, self.project(pool, working.drawn)])
            return replace(self, features=features, working=working, _inverses={})

        return working.derived(self, extend)

    def project(self, pool: Pool, docs: np.ndarray, wording: float = 1) -> np.ndarray:
        """The features of docs in any pool with the same settings. `wording` scales the views that
        do not come from a sentence encoder."""
        parts = [view(pool, docs) for view in self.views]
        parts += [self.neighbourhood(_points(parts))] if self.neighbourhood else []
        rows = _joined(parts, self.shares)
        rows[:, sum(self.widths[: 2 if self.neighbourhood else 1]) :] *= wording
        return rows if self.turned is None else rows @ self.turned

    def rows(self, pool: Pool, docs: np.ndarray) -> np.ndarray:
        """The features of docs in the pool that this space was made from."""
        places = self.working.places(docs)
        rows = self.features[places]
        if (outside := places < 0).any():
            rows[outside] = self.project(pool, docs[outside])
        return rows

    @cached_property
    def _scatter(self) -> np.ndarray:
        return self.features.T @ self.features

    def against(self, targets: np.ndarray) -> np.ndarray:
        """Each feature's product with the working set's targets, less their mean."""
        return self.features.T @ (targets - targets.mean(0))

    def regress(self, products: np.ndarray, ridge: float) -> np.ndarray:
        """The weights of a ridge regression of the targets that gave these products."""
        if ridge not in self._inverses:
            identity = np.eye(len(self._scatter), dtype=np.float32)
            self._inverses[ridge] = np.linalg.inv(self._scatter + ridge * identity)
        return self._inverses[ridge] @ products

    def spread(self, weights: np.ndarray) -> np.ndarray:
        """For each column of weights, the root mean square of its scores over the working set."""
        squares = ((self._scatter @ weights) * weights).sum(0)
        return np.sqrt(np.abs(squares) / len(self.features) + 1e-12)


def _plain(sample: Pool) -> Space:
    seen = [views.embedding_view(sample), views.term_view(sample)]
    seen += [views.prompt_view(sample, seen[0], template) for template in sample.prompt_states]
    parts, templates = [view(sample, np.arange(len(sample))) for view in seen], len(seen) - 2
    shares = [1, tuning.TERM_SHARE, *(tuning.PROMPT_SHARE / templates for _ in range(templates))]
    widths = [part.shape[1] for part in parts]
    return Space(seen, shares, widths, _joined(parts, shares), WorkingSet(sample))


def _topical(sample: Pool) -> Space:
    plain = Space.of(sample)
    seen = [plain.views[0], views.topic_view(sample, plain.views[0]), *plain.views[1:]]
    parts = [view(sample, np.arange(len(sample))) for view in seen]
    rows, neighbourhood = views.neighbourhoods(_points(parts))
    shares = [1, tuning.TOPIC_SHARE, *plain.shares[1:], tuning.NEIGHBOURHOOD_SHARE]
    parts.append(rows)
    widths = [part.shape[1] for part in parts]
    joined = _joined(parts, shares)
    turned = views.leading_axes(joined.T @ joined, tuning.TOPICAL_WIDTH)[1]
    return Space(seen, shares, widths, joined @ turned, plain.working, neighbourhood, turned)


def _points(parts: list[np.ndarray]) -> np.ndarray:
    """What neighbours are found by: the leading half of the two encoders' views."""
    halves = [part[:, : tuning.EMBEDDING_WIDTH // 2] for part in parts[:2]]
    return vectors.unit(_joined(halves, [1, tuning.TOPIC_SHARE]))


def _joined(parts: list[np.ndarray], shares: list[float]) -> np.ndarray:
    return np.hstack([(s / sum(shares)) ** 0.5 * p for s, p in zip(shares, parts, strict=True)])
