"""A file as it would be imported, for someone to check first."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from interval import files, limits
from interval.corpus.incoming import Incoming
from interval.files.cells import as_text
from interval.files.labels import flag_columns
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
    multi_label: bool  # it was read as having tags
    flag_columns: list[str]  # those that could each stand for one tag
    blanks: bool  # some rows' tags are blank, which may or may not mean that they have none


def _cut(cell: object) -> str:
    text = visible(as_text(cell))
    return text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}…"


def preview_file(
    file: Path,
    text_column: list[str] | None,
    label_column: str | list[str] | None,
    project: Project | None,
    guess_column: str | None = None,
    multi_label: bool | None = None,
    blank_is_none: bool | None = None,
    **reading: Any,
) -> FilePreview:
    """A new project has tags if `multi_label` says so, or else if its labels do."""
    labelling = [label_column] if isinstance(label_column, str) else label_column or []
    hints = [*(text_column or ()), *labelling, *filter(None, [guess_column])]
    tagged, blanks = project.multi_label if project else multi_label, False
    table = files.read_table(file, hints=hints, **reading)
    prefer = project.store.get("text_columns") if project else []
    chosen, classes, notes, repeats = [], [], [], []
    with suppress(files.AmbiguousColumn):
        incoming = Incoming.read(table, text_column, label_column, None, prefer, guess_column)
        incoming = replace(incoming, blank_is_none=blank_is_none)
        if tagged is None:
            tagged = bool(labelling[1:]) or any(r.several for r in incoming.classified(None, []))
        blanks = tagged and len(labelling) == 1 and "" in map(str.strip, table.column(labelling[0]))
        known = project.log.state().classes if project else None
        labels, guesses = incoming.classified(
            known.name_of if known else None, known.names if known else [], tagged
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
    about = repeats + notes, bool(repeats), bool(tagged), flag_columns(table), blanks
    return FilePreview(len(table), table.columns, sample, chosen, classes, *about)
