"""Texts in memory. A doc is a distinct text: rows that repeat it share its features and answers."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

from interval.corpus.bag import Bag
from interval.errors import IntervalError, NotFound, quote
from interval.files.table import Table, key
from interval.store.rows import identity
from interval.text.words import is_empty, words

T = TypeVar("T")
_MEMO_LOCK = threading.Lock()


class Texts:
    """Any texts, with what needs no model. A text's position here is its `doc` number."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._memo: Any = LRUCache(8192)  # bounded: every draft of a rule leaves its matches here

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def words(self) -> Bag:
        return Bag.of_names(map(words, self.texts))

    def read(self, docs: Sequence[int]) -> list[str]:
        return [self.texts[doc] for doc in docs]

    def parts(self) -> Iterator[tuple[int, "Texts"]]:
        """These texts in pieces that fit in memory, each with its first doc's number."""
        yield 0, self

    def has_memo(self, key: Hashable) -> bool:
        return key in self._memo

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something derived from these texts alone, computed once."""
        with _MEMO_LOCK:
            if key in self._memo:
                return self._memo[key]
        value = compute()
        with _MEMO_LOCK:
            return self._memo.setdefault(key, value)

    def latest(self, name: str, key: Hashable, compute: Callable[[], T]) -> T:
        """Like `memo`, for something large of which only the last version is worth keeping."""
        kept: dict[Hashable, T] = self.memo(name, dict)
        if (value := kept.get(key)) is None:
            value = compute()
            kept.clear()
            kept[key] = value
        return value


class Corpus(Texts):
    """All of a project's or a file's docs, and the doc of every row. A text's id is its row."""

    def __init__(
        self,
        texts: Sequence[str],
        of_row: np.ndarray | None = None,
        columns: list[str] | None = None,
        column: Callable[[str], list[str]] = lambda name: [],
    ) -> None:
        """`column` fetches the cells, as text, under one of `columns`."""
        super().__init__(texts)
        self.of_row = np.arange(len(texts)) if of_row is None else of_row
        self.columns, self._fetch_column = columns, column

    @classmethod
    def of(cls, table: Table, texts: Sequence[str]) -> "Corpus":
        return cls(texts, columns=table.columns, column=table.column)

    def column(self, name: str) -> list[str]:
        """Each row's cell. A name matches despite case and spacing."""
        names = {key(column): column for column in self.columns or ()}
        if key(name) not in names:
            raise IntervalError(
                f"A rule reads the column {quote(name)}, which is not among {quote(self.columns)}. "
                "Add that column, or change the rule."
            )
        own = name if name in (self.columns or ()) else names[key(name)]
        return self.memo(("column", own), lambda: self._fetch_column(own))

    def identities(self, docs: np.ndarray) -> np.ndarray:
        """Of these distinct docs. Each is worked out once."""
        known = self.memo("identities", lambda: np.zeros(len(self), "V12"))
        fresh = docs[known[docs] == np.zeros(1, "V12")]
        for batch in np.array_split(fresh, len(fresh) // 10_000 + 1):
            known[batch] = np.frombuffer(b"".join(map(identity, self.read(batch.tolist()))), "V12")
        return known[docs]

    @cached_property
    def first_row(self) -> np.ndarray:
        return np.unique(self.of_row, return_index=True)[1]

    @cached_property
    def repeats(self) -> np.ndarray:
        """How many rows each doc has."""
        return np.bincount(self.of_row)

    @cached_property
    def blank(self) -> np.ndarray:
        return np.fromiter(map(is_empty, self.texts), bool, len(self))

    @cached_property
    def empty(self) -> frozenset[int]:
        return frozenset(np.flatnonzero(self.blank).tolist())

    def doc(self, text_id: Any) -> int:
        whole = isinstance(text_id, int | np.integer) and not isinstance(text_id, bool)
        if not (whole and 0 <= text_id < len(self.of_row)):
            raise NotFound(
                f"There is no text {quote(text_id)}. Ids run from 0 to {len(self.of_row) - 1}."
            )
        return int(self.of_row[text_id])

    def rows(self, docs: Any) -> np.ndarray:
        """All the rows of these docs, ascending."""
        return np.sort(self._rows_by_doc.take(np.asarray(docs, int)).ids)

    @cached_property
    def _rows_by_doc(self) -> Bag:
        return Bag(np.argsort(self.of_row), np.concatenate([[0], np.cumsum(self.repeats)]))
