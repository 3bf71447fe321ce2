"""Rows and docs. A doc is a distinct text: rows that repeat it share its features and answers."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from interval.errors import NotFound, quote
from interval.store.database import Store


def identity(text: str) -> bytes:
    """Equal for texts that differ only in spacing or Unicode form."""
    plain = " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())
    return hashlib.blake2b(plain.encode(), digest_size=12).digest()


def _by_identity(keys: Sequence[bytes], texts: Sequence[str]) -> dict[bytes, str]:
    first = dict(zip(reversed(keys), reversed(texts), strict=True))
    return {key: first[key] for key in sorted(first)}


def distinct(texts: Iterable[str]) -> dict[bytes, str]:
    """The distinct texts by identity, in its order. That shuffles them, whatever the file's order,
    so the ones indexed first are a fair sample."""
    listed = list(texts)
    return _by_identity(list(map(identity, listed)), listed)


@dataclass(frozen=True, eq=False)
class Docs:
    """Every doc's text, and the doc of every row. Users know a text by its row: its text id."""

    texts: list[str]
    of_row: np.ndarray

    @classmethod
    def load(cls, store: Store) -> "Docs":
        # Rows first: docs that someone adds between the two reads are then left out.
        rows = np.array([doc for (doc,) in store.read("SELECT doc FROM rows ORDER BY id")])
        texts = store.read("SELECT text FROM docs WHERE id <= ? ORDER BY id", int(rows.max()))
        return cls([text for (text,) in texts], rows)

    @cached_property
    def first_row(self) -> np.ndarray:
        return np.unique(self.of_row, return_index=True)[1]

    @cached_property
    def repeats(self) -> np.ndarray:
        """How many rows each doc has."""
        return np.bincount(self.of_row)

    @cached_property
    def empty(self) -> frozenset[int]:
        return frozenset(doc for doc, text in enumerate(self.texts) if is_empty(text))

    def doc(self, text_id: Any) -> int:
        whole = isinstance(text_id, int | np.integer) and not isinstance(text_id, bool)
        if not (whole and 0 <= text_id < len(self.of_row)):
            raise NotFound(
                f"There is no text {quote(text_id)}. Ids run from 0 to {len(self.of_row) - 1}."
            )
        return int(self.of_row[text_id])

    def rows(self, docs: Any) -> np.ndarray:
        """All the rows of these docs, ascending."""
        wanted = np.zeros(len(self.texts), bool)
        wanted[docs] = True
        return np.flatnonzero(wanted[self.of_row])


def is_empty(text: str) -> bool:
    return not text.lstrip("\ufeff") or text.lstrip("\ufeff").isspace()


def add_rows(store: Store, texts: Sequence[str], cells: Iterable[Sequence[Any]]) -> list[int]:
    """Append rows; returns the doc of each."""
    keys = list(map(identity, texts))
    with store.writing():
        known = dict(store.read("SELECT identity, id FROM docs"))
        fresh = [pair for pair in _by_identity(keys, texts).items() if pair[0] not in known]
        numbered = [(doc, key, text) for doc, (key, text) in enumerate(fresh, len(known))]
        store.write_many("INSERT INTO docs VALUES (?, ?, ?)", numbered)
        known.update((key, doc) for doc, key, _ in numbered)
        docs, first = [known[key] for key in keys], count_rows(store)
        store.write_many("INSERT INTO rows VALUES (?, ?)", enumerate(docs, first))
        store.write_many(
            "INSERT INTO cells VALUES (?, ?)", enumerate(map(json.dumps, cells), first)
        )
    return docs


def count_rows(store: Store) -> int:
    return store.read("SELECT coalesce(max(id) + 1, 0) FROM rows")[0][0]


def read_cells(store: Store, rows: int, batch: int = 20_000) -> Iterator[list[list[Any]]]:
    """The original cells of the first `rows` rows, in batches."""
    for start in range(0, rows, batch):
        stop = min(start + batch, rows)
        found = store.read(
            "SELECT json FROM cells WHERE id >= ? AND id < ? ORDER BY id", start, stop
        )
        yield json.loads(f"[{','.join(cells for (cells,) in found)}]")
