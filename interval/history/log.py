"""The answer log: appended to, never changed."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from interval.history import events
from interval.history.events import Event
from interval.history.state import State
from interval.store import Store

_KINDS = {k: v for k, v in vars(events).items() if isinstance(v, type) and issubclass(v, Event)}


def append(store: Store, said: Iterable[Event]) -> None:
    def row(event: Event) -> tuple[float, str, str]:
        """Fields that have their default are left out, and so are `id` and `at`."""
        kind, fields = type(event), vars(event) | {"id": 0, "at": 0}
        given = {name: v for name, v in fields.items() if v != getattr(kind, name, ...)}
        return now, kind.__name__, json.dumps(given)

    now = time.time()
    store.write_many("INSERT INTO events (at, kind, fields) VALUES (?, ?, ?)", map(row, said))


class Log:
    """Calls `changed` after each write that added something."""

    def __init__(self, store: Store, changed: Callable[[], None] = lambda: None) -> None:
        self._store, self._changed = store, changed
        self._state, self._reading = State(), threading.Lock()

    def state(self) -> State:
        """The log as it stands, with what other threads and processes have added."""
        with self._reading:
            sql = "SELECT id, at, kind, fields FROM events WHERE id > ? ORDER BY id"
            if rows := self._store.read(sql, self._state.last):
                with self._store.intact():
                    said = [
                        _KINDS[kind](id=id_, at=at, **json.loads(f)) for id_, at, kind, f in rows
                    ]
                self._state = self._state.after(said)
            return self._state

    @contextmanager
    def writing(self) -> Iterator[tuple[State, list[Event]]]:
        """The current state, which nobody else can change meanwhile, and a list to put new events
        in. They are appended at the end, so `state` never sees any that might be rolled back."""
        said: list[Event] = []
        with self._store.writing():
            yield self.state(), said
            append(self._store, said)
        if said:
            self._changed()
