"""Bringing a table's rows, and any labels that they have, into a project."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from interval import files
from interval.atomic import replacing
from interval.engine.classes import Classes, loose
from interval.engine.state import OWNER, State
from interval.errors import Conflict, IntervalError, quote, unknown
from interval.features.settings import Settings
from interval.files.cells import as_text, plain
from interval.store import FILE, Entry, Store, docs, log

_LANGUAGE_SAMPLE = 200
_READING = ("header", "encoding", "sheet", "name")


@dataclass(frozen=True)
class Incoming:
    """A source, read and checked."""

    table: files.Table
    text_columns: list[str]
    texts: list[str]
    labels: list[str]  # "" where there is none

    @classmethod
    def read(
        cls,
        source: Any,
        text_column: str | Sequence[str] | None = None,
        label_column: str | None = None,
        labels: Mapping[int, Any] | Sequence[Any] | None = None,
        prefer: Sequence[str] = (),
        **reading: Any,
    ) -> "Incoming":
        if stray := reading.keys() - _READING:
            raise unknown(
                "option", min(stray), ["text_column", "label_column", "labels", *_READING]
            )
        wanted = [text_column] if isinstance(text_column, str) else list(text_column or ())
        excluded = [label_column] if label_column else []
        hints = [*wanted, *excluded]
        table = (
            source
            if isinstance(source, files.Table)
            else files.read_table(source, hints=hints, **reading)
        )
        given = table.column(label_column) if label_column else _listed(labels, len(table))
        columns = files.text_columns(table, text_column, exclude=excluded, prefer=prefer)
        texts = table.texts(columns)
        if all(map(docs.is_empty, texts)):
            raise IntervalError(
                f"There are no texts in {quote(columns)}. Check the file and column."
            )
        return cls(table, columns, texts, [label.strip() for label in given])

    def class_names(self) -> list[str]:
        """The distinct labels, each as first spelled."""
        spellings = reversed(dict.fromkeys(filter(None, self.labels)))
        return sorted({loose(label): label for label in spellings}.values())


def _listed(labels: Mapping[int, Any] | Sequence[Any] | None, size: int) -> list[str]:
    if labels is None:
        return [""] * size
    if isinstance(labels, Mapping):
        if stray := [key for key in labels if key not in range(size)]:
            raise IntervalError(f"There is no text {quote(stray[0])} to label. Ids start at 0.")
        labels = [labels.get(row) for row in range(size)]
    if len(labels) != size:
        raise IntervalError(f"{len(labels)} labels for {size} texts. Give one each, or None.")
    return [as_text(plain(label)) for label in labels]


def _class_pairs(classes: Any) -> list[tuple[Any, Any]]:
    if isinstance(classes, str) or not hasattr(classes, "__iter__"):
        raise IntervalError(f"The classes are {quote(classes)}. Give a list of names, or a dict.")
    pairs = list(classes.items()) if isinstance(classes, Mapping) else [(c, "") for c in classes]
    if len(pairs) < 2:
        raise IntervalError(f"The classes are {quote([p[0] for p in pairs])}. Give at least two.")
    return pairs


def require_vacant(folder: Path) -> None:
    """Drafts left by an import that was killed do not count."""
    if folder.exists() and (
        not folder.is_dir() or any(".draft" not in f.name for f in folder.iterdir())
    ):
        raise Conflict(
            f"{quote(str(folder))} already exists and is not empty. Choose another name."
        )


def create(folder: Path, incoming: Incoming, classes: Any, seed: int, **models: Any) -> None:
    """Write a new project. It appears whole or not at all."""
    if not (isinstance(seed, int) and 0 <= seed < 2**32):
        raise IntervalError(f"The seed is {quote(seed)}. Give a whole number from 0 to 4294967295.")
    pairs = (
        [(name, "") for name in incoming.class_names()]
        if classes is None
        else _class_pairs(classes)
    )
    entries = Classes().additions(pairs, OWNER)
    known = State().after(entries).classes if entries else Classes()
    class_ids = _class_ids(incoming, known)
    filled = [text for text in incoming.texts if not docs.is_empty(text)]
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
                    log.append(store, entries + _add(store, incoming, class_ids))
                store.share()
            finally:
                store.close()
            require_vacant(folder)  # again, for someone may have been quicker
    finally:
        if not existed and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def extend(store: Store, incoming: Incoming, classes: Classes) -> list[Entry]:
    """Add rows inside the caller's transaction; returns the entries for their labels."""
    return _add(store, incoming, _class_ids(incoming, classes))


def _class_ids(incoming: Incoming, classes: Classes) -> list[int | None]:
    ids: dict[str, int | None] = {"": None}
    for label in dict.fromkeys(filter(None, incoming.labels)):
        try:
            ids[label] = classes.named(label).id
        except IntervalError as error:
            raise IntervalError(f"Row {incoming.labels.index(label) + 1}: {error}") from None
    return [ids[label] for label in incoming.labels]


def _add(store: Store, incoming: Incoming, class_ids: list[int | None]) -> list[Entry]:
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
    added = docs.add_rows(store, incoming.texts, cells)
    store.set(columns=columns, revision=store.get("revision", 0) + 1)
    return [
        Entry("label", "imported", doc, class_id)
        for doc, class_id, text in zip(added, class_ids, incoming.texts, strict=True)
        if class_id is not None and not docs.is_empty(text)
    ]
