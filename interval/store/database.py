"""Connections, transactions and settings."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from interval.errors import Conflict, IntervalError, Unavailable, quote

FILE = "project.db"
FORMAT = 2  # the last step in migrations.py
APPLICATION_ID = 0x494E5456  # "INTV"
# On macOS, only fullfsync gets past the drive's own cache.
_PRAGMAS = ("foreign_keys = ON", "synchronous = FULL", "fullfsync = ON", "trusted_schema = OFF")


def require_plain_target(path: Path) -> Path:
    """A file may be written over an older one, but never over a project's store."""
    if path.name.casefold().startswith(FILE):
        raise Conflict(f"{quote(str(path))} is a project's own file name. Choose another.")
    return path


class Store:
    """Safe to share between threads and processes: each thread has a connection of its own."""

    def __init__(self, file: Path, create: bool = False) -> None:
        self.file = file
        self._address = f"{file.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
        self._connections: dict[tuple[int, int], sqlite3.Connection] = {}
        # SQLite's waiting writers poll, and can starve; within a process they queue here instead.
        self._writer = threading.RLock()
        try:
            self._upgrade(create)
        except IntervalError:
            self.close()
            raise

    def _upgrade(self, create: bool) -> None:
        shown = quote(str(self.file))
        (owner,), (version,) = (
            self.read(f"PRAGMA {p}")[0] for p in ("application_id", "user_version")
        )
        if not create and owner != APPLICATION_ID:
            raise IntervalError(f"{shown} is not an INTERVAL project. Check the path.")
        if version > FORMAT:
            raise IntervalError(
                f"{shown} has project format {version}, and this INTERVAL reads up to "
                f"{FORMAT}. Upgrade interval-teach."
            )
        if version < FORMAT:
            # Only now, because sqlite-utils imports pandas wherever that is installed.
            from interval.store.migrations import migrate

            with self.writing():
                migrate(self._connection)

    @property
    def _connection(self) -> sqlite3.Connection:
        thread = (os.getpid(), threading.get_ident())
        if thread not in self._connections:
            connection = sqlite3.connect(
                self._address, uri=True, timeout=120, isolation_level=None, check_same_thread=False
            )
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
            self._connections[thread] = connection
        return self._connections[thread]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            raise Unavailable(
                f"Cannot use {quote(str(self.file))}: {error}. Nothing was changed. Check the free "
                "disk space and the file's permissions or, if it is damaged, restore a backup."
            ) from error

    def read(self, sql: str, *parameters: Any) -> list[Any]:
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, on disk when the block ends. It is immediate, because a deferred one
        that reads and then writes fails at once if someone else wrote in between."""
        with self._writer, self._explained():
            connection = self._connection
            if connection.in_transaction:
                yield
                return
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                connection.commit()
            finally:
                connection.rollback()

    def write(self, sql: str, *parameters: Any) -> int:
        """Run one statement; returns the id of the row that it inserted, if any."""
        with self.writing():
            return self._connection.execute(sql, parameters).lastrowid or 0

    def write_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.writing():
            self._connection.executemany(sql, rows)

    def get(self, key: str, default: Any = None) -> Any:
        found = self.read("SELECT value FROM meta WHERE key = ?", key)
        with self.intact():
            return json.loads(found[0][0]) if found else default

    @contextmanager
    def intact(self) -> Iterator[None]:
        """Around code that makes sense of what was read."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise IntervalError(
                f"{quote(str(self.file))} is damaged ({quote(error)}). Restore a backup."
            ) from error

    def set(self, **values: Any) -> None:
        pairs = [(key, json.dumps(value)) for key, value in values.items()]
        self.write_many("INSERT OR REPLACE INTO meta VALUES (?, ?)", pairs)

    def share(self) -> None:
        """Let readers and a writer work at once. The file remembers this."""
        self.read("PRAGMA journal_mode = WAL")

    def copy_to(self, file: Path) -> None:
        """A consistent copy, even while others are writing."""
        self.read("VACUUM INTO ?", str(file))
        copy = Store(file)
        copy.share()
        copy.close()

    def close(self) -> None:
        with self._writer:
            while self._connections:
                self._connections.popitem()[1].close()
