"""Bringing a table's rows, and any labels that they have, into a project."""

import json
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from interval import files
from interval.atomic import replacing
from interval.corpus.incoming import Incoming
from interval.errors import Conflict, IntervalError, Notice, quote, unknown
from interval.features.settings import Settings
from interval.history import log
from interval.history.classes import Classes
from interval.history.events import Event, Guessed, Ids, Imported, TagsChosen
from interval.history.state import State
from interval.store import FILE, Store, rows
from interval.task import Label, names_in
from interval.teaching import batches
from interval.text.folding import spelling
from interval.text.words import is_empty

Said = list[Ids | None]  # for each row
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
    if len(pairs) == 1:
        raise IntervalError(
            f"The classes are {quote([p[0] for p in pairs])}. Give at least two, or none."
        )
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
    folder: Path,
    incoming: Incoming,
    classes: Any,
    seed: int,
    catch_all: Any,
    renamed: Mapping[str, str],
    tagged: bool,
    **models: Any,
) -> None:
    """Write a new project. It appears whole or not at all."""
    if not (isinstance(seed, int) and 0 <= seed < 2**32):
        raise IntervalError(f"The seed is {quote(seed)}. Give a whole number from 0 to 4294967295.")
    found = incoming.classified(None, [], tagged) if classes is None else ()
    pairs = (
        [(name, "") for name in found[0].classes or found[1].classes]
        if found
        else class_pairs(classes)
    )
    named: list[Event] = [*[TagsChosen()] * bool(tagged), *Classes().additions(pairs)]
    known = State().after(named).classes if named else Classes()
    named += [] if catch_all is RECOGNISED else [known.choosing_catch_all(catch_all)]
    class_ids = _class_ids(incoming, known, renamed)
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
                    log.append(store, [*named, *_add(store, incoming, 0, *class_ids)])
                store.share()
            finally:
                store.close()
            require_vacant(folder)  # again, for someone may have been quicker
    finally:
        if not existed and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def extend(store: Store, incoming: Incoming, state: State) -> list[Event]:
    """Add rows inside the caller's transaction; returns the events for their labels and guesses."""
    for note in batches.repeated(store, incoming.identities):
        warnings.warn(note, Notice, stacklevel=3)
    return _add(store, incoming, state.last, *_class_ids(incoming, state.classes, {}))


def _class_ids(
    incoming: Incoming, classes: Classes, renamed: Mapping[str, str]
) -> tuple[Said, Said]:
    """Of each row's label and of its guess."""
    new_names = {spelling(label): name for label, name in renamed.items()}

    def find(label: str) -> str | None:
        return classes.name_of(renamed.get(label) or new_names.get(spelling(label), label))

    labels, guesses = incoming.classified(find, classes.names, classes.task.multi_label)
    ids = {each.name: each.id for each in classes.all}

    def strays(label: Label) -> list[str]:
        return [name for name in names_in(label) if name and name not in ids]

    def said(label: Label) -> Ids | None:
        known = sorted(ids[name] for name in names_in(label) if name in ids)
        return ids.get(label) if isinstance(label, str) else [*known]

    if stray := next(filter(strays, dict.fromkeys(labels.of_row)), None):
        error = unknown("class", strays(stray)[0], classes.names)
        raise IntervalError(f"Row {labels.of_row.index(stray) + 1}: {error}")
    # Another system may well answer "unsure" now and then, which is no guess.
    unsure = Counter(strays(guess)[0] for guess in guesses.of_row if guess and strays(guess))
    if 2 * unsure.total() > sum(map(bool, guesses.of_row)):
        error = unknown("class", unsure.most_common(1)[0][0], classes.names)
        raise IntervalError(f"Most of the guesses name no class. {error}")
    for note in labels.notes:
        warnings.warn(note, Notice, stacklevel=4)
    known = {label: said(label) for label in {*labels.of_row, *guesses.of_row}}
    return list(map(known.get, labels.of_row)), list(map(known.get, guesses.of_row))


def _add(
    store: Store, incoming: Incoming, last_event: int, class_ids: Said, guess_ids: Said
) -> list[Event]:
    batches.record(store, incoming.batch, incoming.name, incoming.identities, last_event)
    # A later file's texts go in the project's text column, whatever that file calls it.
    names, own = list(incoming.table.columns), store.get("text_columns")
    if len(own) == len(incoming.text_columns) and not set(own) & set(names):
        renamed = dict(zip(incoming.text_columns, own, strict=True))
        names = [renamed.get(name, name) for name in names]
    columns = list(dict.fromkeys([*store.get("columns", []), *names]))
    cells: Iterable[Any] = incoming.table.frame.iter_rows()
    if columns != names:
        by_name = (dict(zip(names, row, strict=True)) for row in cells)
        cells = ([row.get(name) for name in columns] for row in by_name)
    added = rows.add_rows(store, incoming.texts, incoming.identities, cells)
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
