"""The schema, one step per format version. A released step never changes; add another."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from sqlite_utils import Database, Migrations

from interval.errors import TooLarge
from interval.store.database import APPLICATION_ID
from interval.store.rows import identity
from interval.text.markup import visible

migrations = Migrations("interval")

_FIRST = [
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE docs (id INTEGER PRIMARY KEY, identity BLOB NOT NULL, text TEXT NOT NULL)",
    # Apart from the cells, so that opening a project does not read them.
    "CREATE TABLE rows (id INTEGER PRIMARY KEY, doc INTEGER NOT NULL REFERENCES docs)",
    "CREATE TABLE cells (id INTEGER PRIMARY KEY REFERENCES rows, json TEXT NOT NULL)",
    """CREATE TABLE sessions (
        id INTEGER PRIMARY KEY, expert TEXT NOT NULL, options TEXT NOT NULL,
        started REAL, current INTEGER REFERENCES queries, touched REAL)""",
    """CREATE TABLE queries (
        id INTEGER PRIMARY KEY, session INTEGER NOT NULL REFERENCES sessions, kind TEXT NOT NULL,
        docs TEXT NOT NULL, condition TEXT, class_id INTEGER, at REAL NOT NULL)""",
    """CREATE TABLE log (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL, expert TEXT NOT NULL,
        doc INTEGER REFERENCES docs, class_id INTEGER, condition TEXT, verdict TEXT,
        target INTEGER, session INTEGER REFERENCES sessions, query INTEGER REFERENCES queries,
        cost REAL NOT NULL, extra TEXT)""",
    """CREATE TABLE invitations (
        id INTEGER PRIMARY KEY, session INTEGER NOT NULL REFERENCES sessions,
        token_hash TEXT NOT NULL UNIQUE, created REAL NOT NULL, revoked REAL)""",
    *(
        f"""CREATE TRIGGER log_refuses_{change.lower()} BEFORE {change} ON log
        BEGIN SELECT RAISE(ABORT, 'the answer log is append-only'); END"""
        for change in ("UPDATE", "DELETE")
    ),
    f"PRAGMA application_id = {APPLICATION_ID}",
    "PRAGMA user_version = 1",
]


@migrations()
def format_1(db: Database) -> None:
    for statement in _FIRST:
        db.execute(statement)


_SECOND = [
    "DROP TABLE log",
    "ALTER TABLE queries ADD COLUMN alternatives TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE queries ADD COLUMN weight REAL NOT NULL DEFAULT 1",
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL, fields TEXT NOT NULL)""",
    *(
        f"""CREATE TRIGGER events_refuse_{change.lower()} BEFORE {change} ON events
        BEGIN SELECT RAISE(ABORT, 'the answer log is append-only'); END"""
        for change in ("UPDATE", "DELETE")
    ),
    "PRAGMA user_version = 2",
]
_KINDS = {
    "label": "Labelled",
    "settle": "Settled",
    "audit": "Audited",
    "rule": "Judged",
    "switch": "Switched",
    "function": "FunctionVoted",
    "skip": "Skipped",
    "undo": "Undone",
    "class": "ClassNamed",
    "merge": "Merged",
    "recipe": "RecipeChosen",
}
_Event = tuple[int | None, float, str, dict[str, Any]]


def _typed(rows: list[dict[str, Any]]) -> Iterator[_Event]:
    originals: dict[int, int] = {}
    for row in rows:
        id_, at, kind, extra = (row.pop(column) for column in ("id", "at", "kind", "extra"))
        kind, extra = _KINDS[kind], json.loads(extra or "{}")
        row |= {"cost": row["cost"] or None} | ({"recipe": extra} if type(extra) is str else extra)
        if replaced := row.pop("replaces", None):
            row["original"] = originals[id_] = originals.get(replaced, replaced)
        if kind == "Labelled" and row["session"] is None:
            kind = "Imported"
        elif kind == "Merged":
            row["into"] = row.pop("target")
        elif kind == "Switched" and (position := row.pop("verdict")) != "removed":
            row["on"] = position == "on"
        elif kind == "Switched":
            kind = "Removed"
        yield id_, at, kind, {name: value for name, value in row.items() if value is not None}


def _switched_back_on(events: list[_Event]) -> Iterator[_Event]:
    """In format 1 a verdict also switched its rule on. Such rules stay on."""
    undone = {fields["target"] for _, _, kind, fields in events if kind == "Undone"}
    merged = {f["class_id"]: f["into"] for _, _, kind, f in events if kind == "Merged"}
    off: dict[Any, _Event | None] = {}  # by rule: the event that is to switch it on again
    for id_, at, kind, fields in events:
        if kind in ("Judged", "Switched", "Removed") and id_ not in undone:
            condition, class_id = fields["condition"], fields["class_id"]
            while class_id in merged:
                class_id = merged[class_id]
            rule = (class_id, *sorted(re.findall(r"\w+|\S", condition.casefold())))
            if kind != "Judged":
                off[rule] = None
            elif rule in off:
                on = {"condition": condition, "class_id": class_id, "on": True}
                off[rule] = (None, at, "Switched", on)
    return filter(None, off.values())


def _batches(db: Database, events: list[_Event]) -> Iterator[dict[str, Any]]:
    """Format 1 kept no list of its files. But it sorted each file's new docs by their identity, so
    the next file starts where that order does again, just before anything is said of its texts."""
    keys = [key for (key,) in db.execute("SELECT identity FROM docs ORDER BY id")]
    of_row = np.array([doc for (doc,) in db.execute("SELECT doc FROM rows ORDER BY id")], int)
    docs = [doc for doc in range(len(keys)) if not doc or keys[doc] < keys[doc - 1]]
    starts = [*np.maximum.accumulate(of_row).searchsorted(docs).tolist(), len(of_row)]
    saved = db.execute("SELECT json_array_length(value) FROM meta WHERE key = 'columns'").fetchone()
    for at, doc in enumerate(docs):
        about = (id_ or 0 for id_, *_, fields in events if fields.get("doc", -1) >= doc)
        before = next(about, len(events) + 1) - 1 if at else 0
        named = {"id": at, "name": f"file {at + 1}", "digest": "", "events": before}
        sizes = {"texts": starts[at + 1] - starts[at], "rows": starts[at]}
        yield named | sizes | {"columns": saved[0] if at else 0}


@migrations()
def format_2(db: Database) -> None:
    """The log's loose columns become typed events, functions vote on rows instead of docs, and a
    doc is the visible text. Its markup stays in the cells. The files become batches."""
    events = list(_typed(list(db.query("SELECT * FROM log ORDER BY id"))))
    db.execute("INSERT INTO meta VALUES ('batches', ?)", [json.dumps(list(_batches(db, events)))])
    sql = "SELECT id FROM rows WHERE doc IN (SELECT value FROM json_each(?)) ORDER BY id"
    for votes in (fields["votes"] for *_, fields in events if "votes" in fields):
        votes |= {c: [row for (row,) in db.execute(sql, [str(docs)])] for c, docs in votes.items()}
    for doc, text in db.execute("SELECT id, text FROM docs WHERE text GLOB '*[<;]*'").fetchall():
        with suppress(TooLarge):
            shown = visible(text)
            db.execute(
                "UPDATE docs SET identity = ?, text = ? WHERE id = ?", [identity(shown), shown, doc]
            )
    for statement in _SECOND:
        db.execute(statement)
    rows = [(*event[:3], json.dumps(event[3])) for event in [*events, *_switched_back_on(events)]]
    db.conn.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)


def migrate(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False))
