"""A file, list or frame that is about to be imported."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from interval import files
from interval.corpus.labels import Find, RowLabels, add_rejections, fill_blanks, read_labels
from interval.errors import IntervalError, quote, unknown
from interval.files.labels import from_flags, guessed_rows, rejected_classes
from interval.store.rows import identity
from interval.text.words import is_empty

_COLUMNS = ("text_column", "label_column", "labels", "guess_column", "guesses", "blank_is_none")
_READING = ("header", "encoding", "sheet", "name")
Given = Mapping[int, Any] | Sequence[Any] | None


@dataclass(frozen=True)
class Incoming:
    """A source, read and checked."""

    name: str
    table: files.Table
    text_columns: list[str]
    texts: list[str]
    label_column: str | None  # None also where each tag has a column
    label_cells: list[Any]
    guess_cells: list[Any]
    blank_is_none: bool | None = None  # whether a blank among the labels means no tag
    batch: str | None = None  # what she calls these texts

    @classmethod
    def read(
        cls,
        source: Any,
        text_column: str | Sequence[str] | None = None,
        label_column: str | Sequence[str] | None = None,
        labels: Given = None,
        prefer: Sequence[str] = (),
        guess_column: str | None = None,
        guesses: Given = None,
        blank_is_none: bool | None = None,
        batch: str | None = None,
        **reading: Any,
    ) -> "Incoming":
        if stray := reading.keys() - _READING:
            raise unknown("option", min(stray), [*_COLUMNS, *_READING, "batch"])
        labelling = [label_column] if isinstance(label_column, str) else list(label_column or ())
        label_column = labelling[0] if len(labelling) == 1 else None
        if guess_column in labelling:
            raise IntervalError(f"{quote(guess_column)} cannot hold both labels and guesses.")
        wanted = [text_column] if isinstance(text_column, str) else list(text_column or ())
        excluded = list(filter(None, [*labelling, guess_column]))
        hints = [*wanted, *excluded]
        table = (
            source
            if isinstance(source, files.Table)
            else files.read_table(source, hints=hints, **reading)
        )
        labels, spelt_out = (
            from_flags(table, labelling) if labelling[1:] else (labels, not labelling)
        )
        blank_is_none = False if spelt_out and blank_is_none is None else blank_is_none
        given, guessed = (
            table.cells(column) if column else _listed(listed, len(table))
            for column, listed in [(label_column, labels), (guess_column, guesses)]
        )
        columns = files.text_columns(table, text_column, exclude=excluded, prefer=prefer)
        texts = table.texts(columns)
        if all(map(is_empty, texts)):
            raise IntervalError(
                f"There are no texts in {quote(columns)}. Check the file and column."
            )
        name = Path(source).name if isinstance(source, str | os.PathLike) else "texts"
        said = label_column, given, guessed, blank_is_none, batch
        return cls(reading.get("name") or name, table, columns, texts, *said)

    @cached_property
    def identities(self) -> list[bytes]:
        return list(map(identity, self.texts))

    def classified(
        self, find: Find | None, known: list[str], tagged: bool = False
    ) -> tuple[RowLabels, RowLabels]:
        """The rows' labels and their guesses, given the `known` classes if there are any yet."""
        labels, guesses = (
            read_labels(c, find, tagged) for c in (self.label_cells, self.guess_cells)
        )
        column = self.label_column
        rows = [
            at for at, own in enumerate(guessed_rows(self.table, column) if column else ()) if own
        ]
        if tagged:  # in a file with our guesses, every row has its tags
            fill_blanks(labels, self.label_cells, bool(rows) or self.blank_is_none)
        elif column:
            add_rejections(labels, rejected_classes(self.table, column), find, known)
        if column:
            if all(label == "" for label in labels.of_row):
                labels.notes.append(f"The column {quote(column)} gives no text a label.")
            rows = [at for at in rows if labels.of_row[at] != ""]
            for at in rows:
                labels.of_row[at], guesses.of_row[at] = "", guesses.of_row[at] or labels.of_row[at]
            labels.note(
                len(rows),
                "whose class came from a model or rule will count as guesses, not as labels. To "
                "vouch for a class, copy it to a label column of your own.",
            )
        return labels, guesses


def _listed(labels: Given, size: int) -> list[Any]:
    if labels is None:
        return [""] * size
    if isinstance(labels, Mapping):
        if stray := [key for key in labels if key not in range(size)]:
            raise IntervalError(f"There is no text {quote(stray[0])} to label. Ids start at 0.")
        return [labels.get(row) for row in range(size)]
    if len(labels) != size:
        raise IntervalError(f"{len(labels)} labels for {size} texts. Give one each, or None.")
    return list(labels)
