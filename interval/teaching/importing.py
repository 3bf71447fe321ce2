"""Bringing a table's rows, and any labels that they have, into a project."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from interval import files
from interval.atomic import replacing
from interval.corpus.incoming import Incoming
from interval.corpus.words import is_empty
from interval.errors import Conflict, IntervalError, quote
from interval.features.settings import Settings
from interval.history import log
from interval.history.classes import Classes
from interval.history.events import Imported
from interval.history.state import State
from interval.store import FILE, Store, rows

_LANGUAGE_SAMPLE = 200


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


def create(folder: Path, incoming: Incoming, classes: Any, seed: int, **models: Any) -> None:
    """Write a new project. It appears whole or not at all."""
    if not (isinstance(seed, int) and 0 <= seed < 2**32):
        raise IntervalError(f"The seed is {quote(seed)}. Give a whole number from 0 to 4294967295.")
    pairs = (
        [(name, "") for name in incoming.class_names()] if classes is None else class_pairs(classes)
    )
    named = Classes().additions(pairs)
    class_ids = _class_ids(incoming, State().after(named).classes if named else Classes())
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
                    log.append(store, [*named, *_add(store, incoming, class_ids)])
                store.share()
            finally:
                store.close()
            require_vacant(folder)  # again, for someone may have been quicker
    finally:
        if not existed and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def extend(store: Store, incoming: Incoming, classes: Classes) -> list[Imported]:
    """Add rows inside the caller's transaction; returns the events for their labels."""
    return _add(store, incoming, _class_ids(incoming, classes))


def _class_ids(incoming: Incoming, classes: Classes) -> list[int | None]:
    ids: dict[str, int | None] = {"": None}
    for label in dict.fromkeys(filter(None, incoming.labels)):
        try:
            ids[label] = classes.named(label).id
        except IntervalError as error:
            raise IntervalError(f"Row {incoming.labels.index(label) + 1}: {error}") from None
    return [ids[label] for label in incoming.labels]


def _add(store: Store, incoming: Incoming, class_ids: list[int | None]) -> list[Imported]:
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
    return [
        Imported(doc=doc, class_id=class_id)
        for doc, class_id, text in zip(added, class_ids, incoming.texts, strict=True)
        if class_id is not None and not is_empty(text)
    ]
