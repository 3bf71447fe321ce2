"""The answer log: appended to, never changed."""

import json
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from interval.store.database import Store


class Entry(NamedTuple):
    """One thing that someone said.

    | kind | Says |
    |---|---|
    | label | `doc` has `class_id`: one expert's vote, or an imported one |
    | settle | `doc` has `class_id`, or none, whatever was voted before |
    | audit | `doc` has `class_id`, for scoring only |
    | rule | `condition` with `class_id` got `verdict` |
    | switch | the rule with that `condition` and `class_id` is `verdict`: on, off or removed |
    | function | a Python function's votes, in `extra` |
    | skip | `query` was skipped |
    | undo | the entry `target` no longer counts |
    | class | `class_id` has the name and description in `extra` |
    | merge | `class_id` is now part of the class `target` |
    | recipe | the project's model follows the recipe in `extra` |
    """

    kind: str
    expert: str
    doc: int | None = None
    class_id: int | None = None
    condition: str | None = None
    verdict: str | None = None
    target: int | None = None
    session: int | None = None
    query: int | None = None
    cost: float = 0
    extra: Any = None
    at: float = 0  # these two are filled in by `append`
    id: int = 0


_COLUMNS = ", ".join(Entry._fields)


def append(store: Store, entries: Iterable[Entry]) -> None:
    now = time.time()
    store.write_many(
        f"INSERT INTO log ({_COLUMNS}) VALUES ({', '.join('?' * len(Entry._fields))})",
        ((*entry[:-3], entry.extra and json.dumps(entry.extra), now, None) for entry in entries),
    )


def since(store: Store, last: int) -> list[Entry]:
    """The entries after the one numbered `last`, oldest first."""
    rows = store.read(f"SELECT {_COLUMNS} FROM log WHERE id > ? ORDER BY id", last)
    return [Entry._make((*row[:-3], row[-3] and json.loads(row[-3]), *row[-2:])) for row in rows]
