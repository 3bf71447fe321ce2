"""Naming the files that are added to a project, and taking any of them out again."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from interval import limits
from interval.errors import Conflict, NotFound, quote, unknown
from interval.files.table import key
from interval.history import events as ev
from interval.history.classes import checked_line
from interval.history.state import State
from interval.rules.language import columns_of
from interval.store import Store, rows, sessions
from interval.store.batches import Batch, listed, save
from interval.text.folding import loose


def find(batches: Sequence[Batch], given: object) -> Batch:
    """By its name, or by its id as a number."""
    for each in batches:
        if given in (each, each.id) or (
            isinstance(given, str) and loose(given) == loose(each.name)
        ):
            return each
    if isinstance(given, str):
        raise unknown("batch", given, [each.name for each in batches])
    raise NotFound(f"There is no batch {quote(given)}. List the batches to see their ids.")


def _digest(keys: Sequence[bytes]) -> str:
    return hashlib.blake2b(b"".join(sorted(keys)), digest_size=12).hexdigest()


def repeated(store: Store, keys: Sequence[bytes]) -> list[str]:
    """A note, if the texts with these identities were added before."""
    own = _digest(keys)
    same = [each for each in listed(store) if each.digest == own]
    return [f"These texts are in the project already, from {same[0].name}."] if same else []


def record(
    store: Store, name: str | None, source: str, keys: Sequence[bytes], last_event: int
) -> None:
    """Call it before the rows are added. Without a `name`, it is called after its source."""
    earlier = listed(store)
    taken = {loose(each.name) for each in earlier}
    if name is None:
        stem = " ".join("".join(filter(str.isprintable, source)).split()) or "texts"
        stem = stem[: limits.NAME_CHARACTERS - 10]
        names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
        name = next(each for each in names if loose(each) not in taken)
    elif loose(name := checked_line("batch's name", name)) in taken:
        raise Conflict(
            f"There is a batch called {quote(name)} already. Give this one another name."
        )
    before = rows.count_rows(store), len(store.get("columns", [])), last_event
    own = Batch(store.get("revision", 0) + 1, name, len(keys), _digest(keys), *before)
    save(store, [*earlier, own])


def own_docs(of_row: np.ndarray, batch: Batch) -> np.ndarray:
    """A mask of the docs that no other batch has."""
    own = np.ones(of_row.max() + 1, bool)
    own[np.delete(of_row, batch.text_ids)] = False
    return own


def remove(store: Store, state: State, given: object) -> ev.Withdrawn:
    """Inside the caller's transaction; returns the event that withdraws what was said of the texts
    that only it had. Later rows and docs move up."""
    batches = listed(store)
    at = batches.index(gone := find(batches, given))
    if len(batches) == 1:
        raise Conflict(
            f"{quote(gone.name)} has all of the project's texts. Add another file first."
        )
    later, of_row = batches[at + 1 :], rows.read_docs_of_rows(store)
    docs, dropped = own_docs(of_row, gone), _own_columns(store, state, gone, later)

    def goes(said: ev.Event) -> bool:
        if isinstance(said, ev.Imported | ev.Guessed):
            return gone.events < said.id <= (later[0].events if later else state.last)
        doc = getattr(said, "doc", None)
        return (doc is not None and docs[doc]) or getattr(said, "batch", None) == gone.id

    def moved_up(batch: Batch) -> Batch:
        kept = batch.columns - len(dropped) if batch != later[0] else gone.columns
        return replace(batch, rows=batch.rows - gone.texts, columns=kept)

    numbers = np.where(docs, -1, np.cumsum(~docs) - 1)
    sessions.renumber_queries(store, numbers.tolist())
    rows.remove(store, gone.text_ids, of_row, numbers, dropped)
    save(store, [*batches[:at], *map(moved_up, later)])
    columns = [name for place, name in enumerate(store.get("columns")) if place not in dropped]
    store.set(columns=columns, revision=store.get("revision") + 1)
    edges = np.flatnonzero(np.diff(docs, prepend=False, append=False))
    return ev.Withdrawn(
        targets=[said.id for said in state.events() if goes(said)],
        docs=edges.reshape(-1, 2).tolist(),
        rows=[gone.text_ids.start, gone.text_ids.stop],
    )


def _own_columns(store: Store, state: State, gone: Batch, later: list[Batch]) -> set[int]:
    """The places of the columns that came with a batch, and that no later one fills."""
    names = store.get("columns")
    own = set(range(gone.columns, later[0].columns if later else len(names)))
    own = {at for at in own if names[at] not in store.get("text_columns")}
    for part in rows.read_cells(store, rows.count_rows(store), gone.text_ids.stop) if own else ():
        own -= {at for at in own if any(at < len(row) and row[at] is not None for row in part)}
    for known in (known for known in state.rules if known.in_use):
        if {key(names[at]) for at in own} & set(map(key, columns_of(known.rule.condition))):
            raise Conflict(
                f"The rule {known.rule} reads a column that only {quote(gone.name)} has. "
                "Switch it off first."
            )
    return own
