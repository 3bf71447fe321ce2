"""A file, list or frame that is about to be imported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from interval import files
from interval.corpus.words import is_empty, loose
from interval.errors import IntervalError, quote, unknown
from interval.files.cells import as_text, plain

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
        if all(map(is_empty, texts)):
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
