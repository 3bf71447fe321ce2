"""What a session was asked to do."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

from interval import limits
from interval.errors import IntervalError, quote

_SLACK = 1e-9  # three rules at a third each fit in a budget of 1


@dataclass(frozen=True)
class Options:
    budget: float | None = None
    minutes: float | None = None  # counted from the first query
    recipe: str = "default"
    instance_cost: float = 1
    rule_cost: float = 1
    rules: bool = True
    beta: int | None = None  # the most rules per text; by default the recipe decides
    min_rules: int = 0  # at least this many rule queries, spread over the session
    overlap: float = 0  # the share of texts that repeat other experts', to measure agreement
    audit: bool = False  # ask about a random sample, to score the model and not to teach it
    batch: str | None = None  # the only one that an audit draws from
    automatic: bool = False  # a program answers, not a person

    def __post_init__(self) -> None:
        if self.budget is None and self.minutes is None:
            object.__setattr__(self, "budget", 100)
        for name in ("budget", "minutes", "instance_cost", "rule_cost"):
            if getattr(self, name) is not None or name.endswith("cost"):
                self._check(name, f"a number above 0, up to {limits.BUDGET:,}", 1e-6, limits.BUDGET)
        for name in ("beta", "min_rules"):
            if getattr(self, name) is not None or name == "min_rules":
                self._check(name, "a whole number, 0 or more", 0, limits.BUDGET, whole=True)
        object.__setattr__(self, "overlap", 1 if self.overlap is True else self.overlap or 0)
        self._check("overlap", "a share from 0 to 1", 0, 1)
        if self.batch is not None and not self.audit:
            raise IntervalError(
                "Only an audit can be kept to one batch. Ask for one, or name none."
            )
        if self.min_rules and not self.asks_rules:
            raise IntervalError(f"min_rules is {self.min_rules}, but rules are off. Drop one.")

    def _check(self, name: str, wanted: str, low: float, high: float, whole: bool = False) -> None:
        value: Any = getattr(self, name)
        number = float(value) if isinstance(value, Real) and abs(value) < 1e18 else math.nan  # type: ignore[operator]
        if isinstance(value, bool) or not low <= number <= high or (whole and number % 1):
            raise IntervalError(f"The {name.replace('_', ' ')} is {quote(value)}. Give {wanted}.")
        object.__setattr__(self, name, number if number % 1 else int(number))

    @property
    def asks_rules(self) -> bool:
        return bool(self.rules) and self.beta != 0 and not self.audit

    def cost(self, kind: str) -> float:
        return self.instance_cost if kind == "instance" else self.rule_cost

    def affords(self, kind: str, spent: float) -> bool:
        within = self.budget is None or spent + self.cost(kind) <= self.budget + _SLACK
        return within and (kind == "instance" or self.asks_rules)
