"""A file as it would be imported, for someone to check first."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from interval import files, limits
from interval.corpus.incoming import Incoming
from interval.files.table import as_text

_ROWS, _CHARACTERS = 5, 200


@dataclass(frozen=True)
class FilePreview:
    rows: int
    columns: list[str]
    sample: list[list[str]]  # the first rows, with long cells cut
    text_columns: list[str]  # empty if it is not clear which hold the texts
    classes: list[str]  # those in the label column, or else among the guesses


def _cut(cell: object) -> str:
    text = as_text(cell)
    return text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}…"


def preview_file(
    file: Path,
    text_column: list[str] | None,
    label_column: str | None,
    prefer: Sequence[str],
    guess_column: str | None = None,
    **reading: Any,
) -> FilePreview:
    hints = [*(text_column or ()), *filter(None, [label_column, guess_column])]
    table, chosen, classes = files.read_table(file, hints=hints, **reading), [], []
    with suppress(files.AmbiguousColumn):
        incoming = Incoming.read(table, text_column, label_column, None, prefer, guess_column)
        chosen, classes = incoming.text_columns, incoming.class_names()
    remedy = "Check that this column holds the labels."
    limits.check("The label column", len(classes), limits.CLASSES, "classes", remedy)
    sample = [list(map(_cut, row)) for row in table.rows[:_ROWS]]
    return FilePreview(len(table), table.columns, sample, chosen, classes)
