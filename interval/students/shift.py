"""How new texts differ from those that a model was taught on."""

import heapq
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from interval import tuning
from interval.students.audit import Estimate
from interval.students.familiar import Familiar
from interval.task import Label, names_in
from interval.text.words import is_empty

_EXAMPLES, _EXCERPT = 5, 300


@dataclass
class Tally:
    """The classes given to any number of texts, and a random sample of the distinct ones."""

    texts: int = 0
    classes: Counter[str] = field(default_factory=Counter)
    sample: list[str] = field(default_factory=list)

    def count(self, labels: Iterable[Label | None]) -> "Tally":
        """None stands for a row without text."""
        for label, texts in Counter(labels).items():
            self.texts += texts * (label is not None)
            self.classes.update(dict.fromkeys(names_in(label), texts))
        return self

    def draw(self, texts: Iterable[str]) -> "Tally":
        """Drawing by a hash gives the same sample however the texts are ordered or divided."""
        filled = {text for text in (*self.sample, *texts) if not is_empty(text)}
        self.sample = heapq.nsmallest(
            tuning.SHIFT_TEXTS, filled, key=lambda text: (zlib.crc32(text.encode()), text)
        )
        return self

    def add(self, other: "Tally") -> None:
        self.texts += other.texts
        self.classes += other.classes
        self.draw(other.sample)


@dataclass(frozen=True)
class Share:
    """Of the texts that the model gives a class."""

    label: str
    before: float  # among those that it was taught on
    now: float
    moved: bool  # by more than chance, and by a fifth or more


@dataclass(frozen=True)
class Shift:
    texts: int
    unlike: Estimate | None  # the share unlike anything taught; None if the model cannot tell
    usual: float  # what that share is about, for more texts of the same kind
    shifted: bool | None  # whether it is clearly more
    examples: list[str]  # if so, the most unlike
    shares: list[Share]  # those that moved first, and of those the furthest
    summary: str

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True, eq=False)
class Baseline:
    """What a model keeps of the texts that it was taught on."""

    texts: int = 0
    classes: dict[str, int] = field(default_factory=dict)  # how many of them it gives each
    familiar: Familiar | None = None  # none without an encoder, or from too few texts

    def shift(self, seen: Tally, embed: Callable[[Sequence[str]], np.ndarray]) -> Shift:
        unlike, shifted, examples = None, None, []
        if self.familiar and seen.sample:
            work = np.cumsum([min(len(text), tuning.TEXT_WORK) for text in seen.sample])
            read = seen.sample[: work.searchsorted(tuning.SHIFT_CHARACTERS) + 1]
            strangeness = self.familiar.strangeness(embed(read))
            unlike = Estimate.of(strangeness > 1, np.ones(len(read)))
            shifted = unlike.low > tuning.SHIFTED
            most = np.argsort(-strangeness)[: min(_EXAMPLES, unlike.right) * shifted]
            examples = [read[at][:_EXCERPT] for at in most]
        shares = [self._share(name, seen) for name in self.classes if seen.texts]
        shares.sort(key=lambda each: (not each.moved, -abs(each.now - each.before)))
        summary = f"{self._likeness(seen, unlike, shifted)} {_movement(shares)}".strip()
        return Shift(seen.texts, unlike, tuning.USUALLY_UNLIKE, shifted, examples, shares, summary)

    def _share(self, name: str, seen: Tally) -> Share:
        from scipy.special import bdtr, bdtrc

        earlier, later = self.classes[name], seen.classes[name]
        before, now = earlier / self.texts, later / seen.texts
        # If nothing had moved, each text of the class would be a new one with this chance.
        both, chance = earlier + later, seen.texts / (seen.texts + self.texts)
        tail = min(bdtr(later, both, chance), bdtrc(later - 1, both, chance))
        clear = tail * len(self.classes) < 0.005 and min(before, now) <= 0.8 * max(before, now)
        return Share(name, before, now, bool(clear))

    def _likeness(self, seen: Tally, unlike: Estimate | None, shifted: bool | None) -> str:
        if not seen.texts:
            return "There are no texts to compare."
        if not self.texts:
            return "This model has no record of the texts that it was taught on. Export it again."
        if unlike is None:
            needs = f"an encoder, and {tuning.FEWEST_FAMILIAR} texts taught on"
            return f"This model cannot tell how many are unlike anything taught: it needs {needs}."
        said = f"{unlike.value:.0%} of these texts are unlike anything taught"
        said += (
            f" ({unlike.low:.0%} to {unlike.high:.0%}); about {tuning.USUALLY_UNLIKE:.0%} is usual."
        )
        return said + " The model may be less accurate on them than its audit says." * bool(shifted)


def _movement(shares: list[Share]) -> str:
    moved = [f"{s.label} from {_percent(s.before)} to {_percent(s.now)}" for s in shares if s.moved]
    more = f" and {len(moved) - 3} more" * (len(moved) > 3)
    if moved:
        return f"Class shares have moved: {', '.join(moved[:3])}{more}."
    return "No class's share has clearly moved." * bool(shares)


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.02 else f"{share:.0%}"
