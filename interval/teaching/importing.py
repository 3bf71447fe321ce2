"""Bringing a table's rows, and any labels that they have, into a project."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from interval import files
from interval.atomic import replacing
from interval.corpus.incoming import Incoming
from interval.corpus.words import is_empty
from interval.errors import Conflict, IntervalError, quote, unknown
from interval.features.settings import Settings
from interval.history import log
from interval.history.classes import Classes
from interval.history.events import Event, Guessed, Imported
from interval.history.state import State
from interval.store import FILE, Store, rows

_LANGUAGE_SAMPLE = 200
RECOGNISED: Any = object()  # in place of a catch-all: go by what the classes are called


def class_pairs(classes: Any) -> list[tuple[Any, Any]]:
    """The names and descriptions in a list, a dict or a JSON file."""
    if isinstance(classes, Path):
        try:
            classes = json.loads(files.read_text(classes))
        except (ValueError, RecursionError) as error:
            raise IntervalError(
                f"{quote(str(classes))} is not valid JSON ({error}). "
                'Write it as {"name": "description"}.'
            ) from error
    if isinstance(classes, str) or not hasattr(classes, "__iter__"):
        raise IntervalError(f"The classes are {quote(classes)}. Give a list of names, or a dict.")
    given = classes.items() if isinstance(classes, Mapping) else classes
    pairs = [each if isinstance(each, tuple) else (each, "") for each in given]
    if len(pairs) < 2:
        raise IntervalError(f"The classes are {quote([p[0] for p in pairs])}. Give at least two.")
    return pairs


def is_vacant(folder: Path) -> bool:
    """Drafts left by an import that was killed do not count."""
    return not folder.exists() or (
        folder.is_dir() and all(".draft" in f.name for f in folder.iterdir())
    )


def require_vacant(folder: Path) -> None:
    if not is_vacant(folder):
        raise Conflict(
            f"{quote(str(folder))} already exists and is not empty. Choose another name."
        )


def create(
    folder: Path, incoming: Incoming, classes: Any, seed: int, catch_all: Any, **models: Any
) -> None:
    """Write a new project. It appears whole or not at all."""
    if not (isinstance(seed, int) and 0 <= seed < 2**32):
        raise IntervalError(f"The seed is {quote(seed)}. Give a whole number from 0 to 4294967295.")
    pairs = (
        [(name, "") for name in incoming.class_names()] if classes is None else class_pairs(classes)
    )
    named: list[Event] = [*Classes().additions(pairs)]
    known = State().after(named).classes if named else Classes()
    named += [] if catch_all is RECOGNISED else [known.choosing_catch_all(catch_all)]
    class_ids = _class_ids(incoming, known), _guess_ids(incoming, known)
    filled = [text for text in incoming.texts if not is_empty(text)]
    settings = Settings.choose(filled[:: max(1, len(filled) // _LANGUAGE_SAMPLE)], **models)
    existed = folder.exists()
    try:
        with replacing(folder / FILE) as draft:
            store = Store(draft, create=True)
            try:
                with store.writing():
                    store.set(
                        seed=seed, settings=asdict(settings), text_columns=incoming.text_columns
                    )
                    log.append(store, [*named, *_add(store, incoming, *class_ids)])
                store.share()
            finally:
                store.close()
            require_vacant(folder)  # again, for someone may have been quicker
    finally:
        if not existed and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def extend(store: Store, incoming: Incoming, classes: Classes) -> list[Event]:
    """Add rows inside the caller's transaction; returns the events for their labels and guesses."""
    return _add(store, incoming, _class_ids(incoming, classes), _guess_ids(incoming, classes))


def _class_ids(incoming: Incoming, classes: Classes) -> list[int | None]:
    ids: dict[str, int | None] = {"": None}
    for label in dict.fromkeys(filter(None, incoming.labels)):
        try:
            ids[label] = classes.named(label).id
        except IntervalError as error:
            raise IntervalError(f"Row {incoming.labels.index(label) + 1}: {error}") from None
    return [ids[label] for label in incoming.labels]


def _guess_ids(incoming: Incoming, classes: Classes) -> list[int | None]:
    """Another system may well answer "unsure" now and then, which is no guess."""
    counts = Counter(filter(None, incoming.guesses))
    ids = {guess: found.id for guess in counts if (found := classes.find(guess))}
    stray = Counter({guess: count for guess, count in counts.items() if guess not in ids})
    if 2 * stray.total() > counts.total():
        error = unknown("class", stray.most_common(1)[0][0], classes.names)
        raise IntervalError(f"Most of the guesses name no class. {error}")
    return list(map(ids.get, incoming.guesses))


def _add(
    store: Store, incoming: Incoming, class_ids: list[int | None], guess_ids: list[int | None]
) -> list[Event]:
    # A later file's texts go in the project's text column, whatever that file calls it.
    names, own = list(incoming.table.columns), store.get("text_columns")
    if len(own) == len(incoming.text_columns) and not set(own) & set(names):
        renamed = dict(zip(incoming.text_columns, own, strict=True))
        names = [renamed.get(name, name) for name in names]
    columns = list(dict.fromkeys([*store.get("columns", []), *names]))
    cells = incoming.table.rows
    if columns != names:
        by_name = (dict(zip(names, row, strict=True)) for row in cells)
        cells = [[row.get(name) for name in columns] for row in by_name]
    added = rows.add_rows(store, incoming.texts, cells)
    store.set(columns=columns, revision=store.get("revision", 0) + 1)
    labelled, guessed = (
        [
            (doc, class_id)
            for doc, class_id, text in zip(added, ids, incoming.texts, strict=True)
            if class_id is not None and not is_empty(text)
        ]
        for ids in (class_ids, guess_ids)
    )
    events: list[Event] = [Imported(doc=doc, class_id=class_id) for doc, class_id in labelled]
    if last := dict(guessed):
        events.append(Guessed(docs=list(last), class_ids=list(last.values())))
    return events
