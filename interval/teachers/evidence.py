"""What the expert has said, in the form that teachers learn from."""

from dataclasses import dataclass

import numpy as np

from interval.features.pool import Pool
from interval.rules import Condition
from interval.task import ONE_CLASS, Task


@dataclass(frozen=True, eq=False)
class Judgement:
    """A rule that was written, or offered and judged."""

    condition: Condition
    label: int  # the class that was accepted or, for "no", rejected
    verdict: str  # "always", "usually", "no", or "written" for a rule added without a verdict
    docs: np.ndarray  # its matches in the pool, ascending
    offered: bool = False  # by us, rather than written by her
    binds: bool = False
    lift: float = 0  # of a policy that does not bind: what it adds to its class's log odds


@dataclass(frozen=True, eq=False)
class Evidence:
    """Classes are numbered by position. A labelled doc may lie beyond the pool."""

    classes: list[str]
    descriptions: Pool  # one text per class: its description, or else its name in words
    docs: np.ndarray  # the labelled docs, in the order in which they were labelled
    labels: np.ndarray  # their classes
    judgements: list[Judgement]  # in the order given
    seed: int = 0
    policies: int = 0  # how many of the rules were taken for policies, as `policies.py` explains
    task: Task = ONE_CLASS
