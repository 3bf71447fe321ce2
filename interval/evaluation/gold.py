"""A file in which every text has its true label."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from interval import files
from interval.corpus.incoming import Incoming
from interval.corpus.labels import Find
from interval.errors import IntervalError, quote
from interval.files.labels import flag_columns, guessed_rows
from interval.history.classes import Classes
from interval.task import Label

_LABEL_COLUMNS = ("label", "labels", "class", "category", "target", "tags", "tag", "categories")


def read_labelled(
    source: Any,
    text_column: Any,
    label_column: str | Sequence[str] | None,
    find: Find | None = None,
    **reading: Any,
) -> Incoming:
    """Unless it is named, the label column goes by its name, or is the only one that names the
    classes that `find` knows, or else there is one for each tag."""
    prefer = reading.pop("prefer", ())
    if not label_column:
        hints = [text_column] if isinstance(text_column, str) else list(text_column or prefer)
        source = files.read_table(source, hints=hints, **reading)
        named = [c for name in _LABEL_COLUMNS for c in source.columns if c.casefold() == name]
        if find and not named and not any(map(find, flag_columns(source))):
            named = [c for c in source.columns if _names_classes(source, c, find)]
            named *= len(named) == 1
        if not (label_column := named[:1] or flag_columns(source)):
            raise IntervalError(
                f"None of the columns {quote(source.columns)} is called 'label'. "
                "Name the label column."
            )
    incoming = Incoming.read(source, text_column, label_column, prefer=prefer, **reading)
    return replace(incoming, blank_is_none=True)


def _names_classes(table: files.Table, column: str, find: Find) -> bool:
    """Our own predictions do too, and would score themselves."""
    cells = [cell for cell in table.column(column)[:500] if cell.strip()]
    known = sum(bool(find(re.split("[|;,]", cell)[0])) for cell in cells)
    return 2 * known > len(cells) and not all(guessed_rows(table, column))


def gold_labels(incoming: Incoming, classes: Classes) -> list[Label]:
    labels = incoming.classified(classes.name_of, classes.names, classes.task.multi_label)[0].of_row
    if "" in labels:
        raise IntervalError(
            f"Row {labels.index('') + 1} has no {quote(incoming.label_column)}: one class that a "
            "person gave. A simulation needs that in every row."
        )
    meant = {label: classes.label(classes.meant(label)) for label in dict.fromkeys(labels)}
    return [meant[label] for label in labels]
