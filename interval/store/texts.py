"""A project's distinct texts. The first are held in memory, and the others stay on disk."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from interval import tuning
from interval.store.database import Store
from interval.store.rows import identity

_BATCH = 5_000


class StoredTexts(Sequence[str]):
    def __init__(self, store: Store, size: int) -> None:
        self._store, self._size = store, size
        self.held: list[str] = []
        characters, most = 0, min(size, tuning.POOL_TEXTS)
        while len(self.held) < most and characters < tuning.POOL_CHARACTERS:
            batch = self._read(len(self.held), min(len(self.held) + _BATCH, most))
            characters += sum(map(len, batch))
            self.held += batch

    def _read(self, start: int, stop: int) -> list[str]:
        sql = "SELECT text FROM docs WHERE id >= ? AND id < ? ORDER BY id"
        found = [text for (text,) in self._store.read(sql, start, stop)]
        return found + [""] * (stop - start - len(found))  # if they were removed just now

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: Any) -> Any:
        if not isinstance(at, slice):
            return self.take([range(self._size)[at]])[0]
        start, stop, _ = at.indices(self._size)
        return self.held[start:stop] + self._read(max(start, len(self.held)), stop)

    def __iter__(self) -> Iterator[str]:
        for start in range(0, self._size, _BATCH):
            yield from self[start : start + _BATCH]

    def take(self, docs: Sequence[int]) -> list[str]:
        held, others = self.held, [doc for doc in docs if doc >= len(self.held)]
        sql = "SELECT id, text FROM docs WHERE id IN (SELECT value FROM json_each(?))"
        found = dict(self._store.read(sql, json.dumps(others))) if others else {}
        return [held[doc] if doc < len(held) else found.get(doc, "") for doc in docs]

    def blank(self) -> list[int]:
        sql = "SELECT id FROM docs WHERE identity = ? AND id < ?"
        return [doc for (doc,) in self._store.read(sql, identity(""), self._size)]
