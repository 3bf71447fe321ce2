"""A compact list of short sequences, one per text."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count

import numpy as np

Arrays = dict[str, np.ndarray]


@dataclass(eq=False)
class Bag:
    """Text `i` holds `ids[offsets[i]:offsets[i + 1]]`. Where ids have names, `names` lists them.
    Where it matters where they were found, `spans` has a start and an end for each of `ids`."""

    ids: np.ndarray
    offsets: np.ndarray
    names: list[str] = field(default_factory=list)
    spans: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int32))

    @classmethod
    def of_ids(cls, rows: Sequence[Sequence[int]]) -> "Bag":
        ids = np.fromiter(chain.from_iterable(rows), np.int32)
        return cls(ids, np.cumsum([0, *map(len, rows)]))

    @classmethod
    def of_names(cls, rows: Iterable[Sequence[str]]) -> "Bag":
        numbers: dict[str, int] = defaultdict(count().__next__)
        bag = cls.of_ids([list(map(numbers.__getitem__, row)) for row in rows])
        return cls(bag.ids, bag.offsets, list(numbers))

    @classmethod
    def joined(cls, bags: Iterable["Bag"]) -> "Bag":
        numbers: dict[str, int] = defaultdict(count().__next__)
        ids, lengths, spans = [], [np.zeros(1, np.int64)], []
        for bag in bags:
            renumbered = np.fromiter(map(numbers.__getitem__, bag.names), np.int32)
            ids.append(renumbered[bag.ids] if bag.names else bag.ids)
            lengths.append(np.diff(bag.offsets))
            spans.append(bag.spans)
        offsets = np.cumsum(np.concatenate(lengths))
        return cls(np.concatenate(ids), offsets, list(numbers), np.concatenate(spans))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Bag":
        parts = {name: arrays[name] for name in ("ids", "offsets", "spans") if name in arrays}
        return cls(**parts, names=json.loads(arrays["names"].tobytes()))

    def to_arrays(self) -> Arrays:
        names = np.frombuffer(json.dumps(self.names).encode(), np.uint8)
        return {"ids": self.ids, "offsets": self.offsets, "names": names, "spans": self.spans}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, text: int) -> np.ndarray:
        return self.ids[self.offsets[text] : self.offsets[text + 1]]

    def rows(self) -> list[np.ndarray]:
        return [self[text] for text in range(len(self))]

    def take(self, texts: np.ndarray) -> "Bag":
        """These texts only, in this order, without their spans."""
        starts = self.offsets[texts]
        lengths = self.offsets[texts + 1] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        places = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return Bag(self.ids[places], offsets, self.names)

    def head(self, size: int) -> "Bag":
        return Bag(self.ids[: self.offsets[size]], self.offsets[: size + 1], self.names, self.spans)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    @cached_property
    def owners(self) -> np.ndarray:
        """For each entry of `ids`, the text that it belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    def places(self, sequence: Sequence[str]) -> np.ndarray:
        """The positions in `ids` at which one text has these names in a row."""
        wanted = [self.numbers.get(name, -1) for name in sequence]
        if -1 in wanted or len(wanted) > len(self.ids):
            return np.zeros(0, np.int64)
        last = len(wanted) - 1
        at = np.flatnonzero(self.ids[: len(self.ids) - last] == wanted[0])
        for step, number in enumerate(wanted[1:], 1):
            at = at[self.ids[at + step] == number]
        return at[at + last < self.offsets[self.owner_of(at) + 1]]

    def owner_of(self, places: np.ndarray) -> np.ndarray:
        """The same as `owners[places]`, without an array as large as `ids`."""
        return (self.offsets.searchsorted(places, "right") - 1).astype(np.int32)
