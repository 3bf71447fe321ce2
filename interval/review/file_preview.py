"""A table as it would be imported, for someone to check first."""

from collections.abc import Sequence
from contextlib import suppress

from interval import files, limits
from interval.engine.importing import Incoming
from interval.files.table import as_text
from interval.review.views import View

_ROWS, _CHARACTERS = 5, 200


class FilePreview(View):
    rows: int
    columns: list[str]
    sample: list[list[str]]  # the first rows, with long cells cut
    text_columns: list[str]  # empty if it is not clear which hold the texts
    classes: list[str]  # those in the label column


def _cut(cell: object) -> str:
    text = as_text(cell)
    return text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}…"


def preview_table(
    table: files.Table,
    text_column: Sequence[str] | None = None,
    label_column: str | None = None,
    prefer: Sequence[str] = (),
) -> FilePreview:
    chosen, classes = [], []
    with suppress(files.AmbiguousColumn):
        incoming = Incoming.read(table, text_column, label_column, prefer=prefer)
        chosen, classes = incoming.text_columns, incoming.class_names()
    remedy = "Check that this column holds the labels."
    limits.check("The label column", len(classes), limits.CLASSES, "classes", remedy)
    return FilePreview(
        rows=len(table),
        columns=table.columns,
        sample=[list(map(_cut, row)) for row in table.rows[:_ROWS]],
        text_columns=chosen,
        classes=classes,
    )
