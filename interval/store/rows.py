"""The imported rows with their cells, and the distinct texts among them."""

import hashlib
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from interval.store.cells import decode, encode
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


def read_docs_of_rows(store: Store) -> np.ndarray:
    # As one string, which takes a tenth of the memory and time of a tuple for each row.
    ((joined,),) = store.read("SELECT group_concat(doc) FROM (SELECT doc FROM rows ORDER BY id)")
    return np.fromstring(joined, np.int64, sep=",")


def add_rows(
    store: Store, texts: Sequence[str], keys: Sequence[bytes], cells: Iterable[Sequence[Any]]
) -> list[int]:
    """Append rows, given their texts' identities; returns the doc of each."""
    with store.writing():
        known = dict(store.read("SELECT identity, id FROM docs"))
        fresh = [pair for pair in _by_identity(keys, texts).items() if pair[0] not in known]
        numbered = [(doc, key, text) for doc, (key, text) in enumerate(fresh, count_docs(store))]
        store.write_many("INSERT INTO docs VALUES (?, ?, ?)", numbered)
        known.update((key, doc) for doc, key, _ in numbered)
        docs, first = [known[key] for key in keys], count_rows(store)
        store.write_many("INSERT INTO rows VALUES (?, ?)", enumerate(docs, first))
        store.write_many("INSERT INTO cells VALUES (?, ?)", enumerate(map(encode, cells), first))
    return docs


def count_rows(store: Store) -> int:
    return store.read("SELECT coalesce(max(id) + 1, 0) FROM rows")[0][0]


def count_docs(store: Store) -> int:
    return store.read("SELECT coalesce(max(id) + 1, 0) FROM docs")[0][0]


def remove(
    store: Store, gone: range, of_row: np.ndarray, numbers: np.ndarray, columns: Container[int]
) -> None:
    """Take out these rows, and move the later ones up, less the cells in these places. `numbers`
    has each doc's new number, or -1 if it goes too."""
    size, docs = len(of_row), numbers[np.delete(of_row, gone)]
    # An earlier row's doc can move too, once other batches have been removed.
    moved = np.flatnonzero(docs[: gone.start] != of_row[: gone.start])
    first = int(moved.min(initial=gone.start))
    with store.writing():
        store.write("PRAGMA defer_foreign_keys = ON")
        later = (row for part in read_cells(store, size, gone.stop) for row in part)
        cells = (encode([c for at, c in enumerate(row) if at not in columns]) for row in later)
        # Each is written below the rows that are still to be read.
        store.write_many("REPLACE INTO cells VALUES (?, ?)", enumerate(cells, gone.start))
        store.write("DELETE FROM cells WHERE id >= ?", len(docs))
        store.write("DELETE FROM rows WHERE id >= ?", first)
        # Without this, checking that no row has a doc would read all rows once for each.
        store.write("CREATE INDEX rows_by_doc ON rows (doc)")
        changed = [(new, old) for old, new in enumerate(numbers.tolist()) if new != old]
        store.write_many(
            "DELETE FROM docs WHERE id = ?", ([old] for new, old in changed if new < 0)
        )
        store.write_many("UPDATE docs SET id = ? WHERE id = ?", (p for p in changed if p[0] >= 0))
        store.write("DROP INDEX rows_by_doc")
        store.write_many("INSERT INTO rows VALUES (?, ?)", enumerate(docs[first:].tolist(), first))


def read_column(store: Store, rows: int, at: int) -> list[Any]:
    """Rows from before a later file brought more columns are shorter."""
    return [row[at] if at < len(row) else None for part in read_cells(store, rows) for row in part]


def read_cells(
    store: Store, rows: int, first: int = 0, batch: int = 20_000
) -> Iterator[list[list[Any]]]:
    """The original cells of the rows from `first` up to `rows`, in batches."""
    for start in range(first, rows, batch):
        stop = min(start + batch, rows)
        found = store.read(
            "SELECT json FROM cells WHERE id >= ? AND id < ? ORDER BY id", start, stop
        )
        yield decode(f"[{','.join(cells for (cells,) in found)}]")
