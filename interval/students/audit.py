"""How good a model is, judged from an expert's labels on a random sample."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A share with its 95% interval. `value` is None where there is nothing to count."""

    right: int
    total: int
    value: float | None
    low: float
    high: float

    @classmethod
    def of(cls, right: int, total: int) -> "Estimate":
        """Clopper and Pearson's interval, which holds the truth at least 95% of the time."""
        from scipy.special import betaincinv

        low = betaincinv(right, total - right + 1, 0.025) if right else 0
        high = betaincinv(right + 1, total - right, 0.975) if right < total else 1
        return cls(right, total, right / total if total else None, float(low), float(high))

    def __str__(self) -> str:
        if self.value is None:
            return "not measured"
        return f"{self.value:.0%} (95% interval {self.low:.0%}–{self.high:.0%}, of {self.total})"


@dataclass(frozen=True)
class Audit:
    accuracy: Estimate
    precision: dict[str, Estimate]  # by class

    @classmethod
    def of(cls, classes: Sequence[str], predicted: Sequence[str], given: Sequence[str]) -> "Audit":
        right = [mine for mine, theirs in zip(predicted, given, strict=True) if mine == theirs]
        precision = {
            name: Estimate.of(right.count(name), predicted.count(name)) for name in classes
        }
        return cls(Estimate.of(len(right), len(given)), precision)
