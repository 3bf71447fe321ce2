"""A file as it would be imported, for someone to check first."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from interval import files, limits
from interval.corpus.incoming import Incoming
from interval.files.cells import as_text
from interval.project import Project
from interval.teaching import batches
from interval.text.markup import visible

_ROWS, _CHARACTERS = 5, 200


@dataclass(frozen=True)
class FilePreview:
    rows: int
    columns: list[str]
    sample: list[list[str]]  # the first rows, with long cells cut
    text_columns: list[str]  # empty if it is not clear which hold the texts
    classes: list[str]  # those in the label column, or else among the guesses
    notes: list[str]  # what would not be taken as written
    repeated: bool  # the project has these very texts already


def _cut(cell: object) -> str:
    text = visible(as_text(cell))
    return text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}…"


def preview_file(
    file: Path,
    text_column: list[str] | None,
    label_column: str | None,
    project: Project | None,
    guess_column: str | None = None,
    **reading: Any,
) -> FilePreview:
    hints = [*(text_column or ()), *filter(None, [label_column, guess_column])]
    table = files.read_table(file, hints=hints, **reading)
    prefer = project.store.get("text_columns") if project else []
    chosen, classes, notes, repeats = [], [], [], []
    with suppress(files.AmbiguousColumn):
        incoming = Incoming.read(table, text_column, label_column, None, prefer, guess_column)
        known = project.log.state().classes if project else None
        labels, guesses = incoming.classified(
            known.name_of if known else None, known.names if known else []
        )
        chosen, classes, notes = (
            incoming.text_columns,
            labels.classes or guesses.classes,
            labels.notes,
        )
        repeats = batches.repeated(project.store, incoming.identities) if project else []
    remedy = "Check that this column holds the labels."
    limits.check("The label column", len(classes), limits.CLASSES, "classes", remedy)
    sample = [list(map(_cut, row)) for row in table.frame.head(_ROWS).rows()]
    return FilePreview(
        len(table), table.columns, sample, chosen, classes, repeats + notes, bool(repeats)
    )
