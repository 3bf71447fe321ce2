"""The operating point: what is done with a model's probabilities.

The trade-offs here take the probabilities at their word. Only an audit measures.
"""

from dataclasses import dataclass, field

import numpy as np

from interval.task import ONE_CLASS, Task

_MOST_FACTOR = 1e6


@dataclass(frozen=True)
class OperatingPoint:
    """The probability of `catch` is multiplied by `factor` before the likeliest class is taken,
    which is expected to find the share `recall` of its texts."""

    catch: str | None = None
    recall: float | None = None
    factor: float = 1
    review_below: float | None = None  # a text with less confidence is marked for a person
    # The probability from which each tag is given, unless it is the one to catch.
    thresholds: dict[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        usual = "each tag from its own threshold" if self.thresholds else "the likeliest class"
        first = f"catch {self.recall:.0%} of {self.catch}" if self.catch else usual
        below = self.review_below
        return f"{first}; a person reviews what it is under {below:.0%} sure of" if below else first

    def factors(self, classes: np.ndarray) -> np.ndarray:
        usual = [1 / self.thresholds.get(name, 0.5) - 1 for name in classes]
        return np.where(classes == self.catch, self.factor, usual)


@dataclass(frozen=True)
class Catching:
    """What it takes to find a share of one class's texts."""

    recall: float
    precision: float  # the share of the texts given the class that have it
    flagged: float  # the share of all texts that are given it
    factor: float


@dataclass(frozen=True)
class Reviewing:
    """What comes of sending the texts under some confidence to a person."""

    below: float
    sent: float  # the share of all texts
    accuracy: float | None  # on the others, if there are any


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """Probabilities for some texts, texts × classes."""

    unseen: np.ndarray  # from a model to which they are new
    truth: np.ndarray  # the best that is known of them
    task: Task = ONE_CLASS

    def catching(self, position: int, recall: float) -> Catching:
        rival, own = self.task.rival(self.unseen, position), self.truth[:, position]
        # The factor from which each text gets the class.
        needed = (rival + 1e-12) / (self.unseen[:, position] + 1e-12)
        order = np.argsort(needed, kind="stable")
        found = np.cumsum(own[order])
        last = min(found.searchsorted(recall * found[-1]), len(own) - 1)
        factor = float(np.clip(needed[order[last]] * 1.001, 1 / _MOST_FACTOR, _MOST_FACTOR))
        given = needed < factor
        precision = float(own[given].sum() / max(given.sum(), 1))
        return Catching(recall, precision, float(given.mean()), factor)

    def reviewing(self, below: float) -> Reviewing:
        best, confidence = self.task.decision(self.unseen)
        right = self.task.chance(self.truth, best)[kept := np.flatnonzero(confidence >= below)]
        accuracy = float(right.mean()) if len(kept) else None
        return Reviewing(below, 1 - len(kept) / len(self.unseen), accuracy)
