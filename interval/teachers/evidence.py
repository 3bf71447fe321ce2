"""What the expert has said, in the form that teachers learn from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from interval.features.pool import Pool
from interval.rules import Condition
from interval.task import ONE_CLASS, Task
from interval.teachers.working import WorkingSet


@dataclass(frozen=True, eq=False)
class Judgement:
    """A rule that was written, or offered and judged."""

    condition: Condition
    label: int  # the class that was accepted or, for "no", rejected
    verdict: str  # as in `history.events`
    docs: np.ndarray  # its matches in the pool, ascending
    offered: bool = False  # by us, rather than written by her
    binds: bool = False
    lift: float = 0  # of a policy that does not bind: what it adds to its class's log odds


@dataclass(frozen=True, eq=False)
class Evidence:
    """Classes are numbered by position. A labelled doc may lie beyond the pool."""

    classes: list[str]
    # One text per class, its description or else its name in words; then the typed examples.
    descriptions: Pool
    docs: np.ndarray  # the labelled docs, in the order in which they were labelled
    labels: np.ndarray  # their answers, as the task has them
    judgements: list[Judgement]  # in the order given
    seed: int = 0
    catch_all: int | None = None  # the class for anything else
    examples: tuple[int, ...] = ()  # the class of each typed example
    guesses: tuple[np.ndarray, ...] = ()  # if any: by class, the docs guessed to have it, ascending
    programmed: dict[int, int] = field(default_factory=dict)  # by doc: a program's class for it
    task: Task = ONE_CLASS

    # The rest is not said, but worked out before a fit.
    policies: int = 0  # how many of the rules were taken for policies, as `policies.py` explains
    topical: bool = False  # these five are chosen in `focus.py`
    reading: tuple[int, ...] = ()  # for each class, the description that fits it, or -1
    suspects: tuple[int, ...] = ()  # classes whose descriptions may be wrong
    rare: bool = True  # whether the classes beside a catch-all start as rare
    working: WorkingSet | None = None
    trust: dict[int, float] = field(default_factory=dict)  # by doc, in a label from a program

    @property
    def focus(self) -> dict[str, Any]:
        names = ("topical", "reading", "suspects", "rare", "working")
        return {name: getattr(self, name) for name in names}

    def with_labels(self, kept: np.ndarray | slice) -> "Evidence":
        return replace(self, docs=self.docs[kept], labels=self.labels[kept])

    def trust_in(self, docs: np.ndarray) -> np.ndarray:
        """How far each of these docs' labels is to be believed, from 0 to 1."""
        return np.array([self.trust.get(doc, 1) for doc in docs.tolist()], np.float32)
