"""The schema, one step per format version. A released step never changes; add another."""

import sqlite3

from sqlite_utils import Database, Migrations

from interval.store.database import APPLICATION_ID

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


def migrate(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False))
