"""Sessions and the queries put to them. The answers are in the log."""

import json
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from interval.errors import NotFound, quote
from interval.store.database import Store

LEASE_SECONDS = 600  # a query left unanswered for this long may go to someone else


class SessionRow(NamedTuple):
    id: int
    expert: str
    options: dict[str, Any]
    started: float | None  # when its first query was shown
    current: int | None  # the query on show, until it is answered


class QueryRow(NamedTuple):
    session: int
    kind: str
    docs: list[int]  # the text asked about and its group, or the text that a rule came from
    condition: str | None = None
    class_id: int | None = None
    alternatives: Sequence[str] = ()  # more conditions for the same class
    weight: float = 1  # in an audit
    at: float = 0
    id: int = 0


_QUERY = ", ".join(f"queries.{field}" for field in QueryRow._fields)


def _is_id(value: Any) -> bool:
    return isinstance(value, int) and 0 < value < 2**63


def _query(row: Any) -> QueryRow:
    return QueryRow(*row)._replace(docs=json.loads(row[2]), alternatives=json.loads(row[5]))


def add_session(store: Store, expert: str, options: dict[str, Any]) -> int:
    sql = "INSERT INTO sessions (expert, options) VALUES (?, ?)"
    return store.write(sql, expert, json.dumps(options))


def get_session(store: Store, session: int) -> SessionRow:
    sql = f"SELECT {', '.join(SessionRow._fields)} FROM sessions WHERE id = ?"
    if _is_id(session) and (found := store.read(sql, session)):
        return SessionRow(*found[0])._replace(options=json.loads(found[0][2]))
    raise NotFound(f"There is no session {quote(session)}. Start a new one.")


def newest_first(store: Store) -> list[int]:
    return [session for (session,) in store.read("SELECT id FROM sessions ORDER BY id DESC")]


def add_query(store: Store, query: QueryRow) -> QueryRow:
    query = query._replace(at=time.time())
    values = (json.dumps(v) if isinstance(v, list | tuple) else v for v in query[:-1])
    fields = QueryRow._fields[:-1]
    sql = f"INSERT INTO queries ({', '.join(fields)}) VALUES ({', '.join('?' * len(fields))})"
    return query._replace(id=store.write(sql, *values))


def get_query(store: Store, session: int, query: int) -> QueryRow:
    sql = f"SELECT {_QUERY} FROM queries WHERE session = ? AND id = ?"
    if _is_id(query) and (found := store.read(sql, session, query)):
        return _query(found[0])
    raise NotFound(f"This session has no query {quote(query)}. Ask it for its next query.")


def renumber_queries(store: Store, numbers: Sequence[int]) -> None:
    """Give their docs new numbers. A query with a doc that gets -1 is withdrawn, and its id is not
    used again."""
    for query, saved in store.read("SELECT id, docs FROM queries"):
        old = json.loads(saved)
        if -1 in (docs := [numbers[doc] for doc in old]):
            store.write("UPDATE sessions SET current = NULL WHERE current = ?", query)
            store.write("UPDATE queries SET kind = 'gone', docs = '[]' WHERE id = ?", query)
        elif docs != old:
            store.write("UPDATE queries SET docs = ? WHERE id = ?", json.dumps(docs), query)


def show(store: Store, session: int, query: int | None) -> None:
    """Put a query on show, which reserves it, or take it off."""
    sql = (
        "UPDATE sessions SET current = ?, touched = ?, started = coalesce(started, ?) WHERE id = ?"
    )
    store.write(sql, query, time.time(), time.time(), session)


def reserved(store: Store, except_for: int) -> list[QueryRow]:
    """The queries on show in other sessions."""
    rows = store.read(
        f"SELECT {_QUERY} FROM sessions JOIN queries ON queries.id = current "
        "WHERE touched > ? AND sessions.id != ?",
        *(time.time() - LEASE_SECONDS, except_for),
    )
    return list(map(_query, rows))
