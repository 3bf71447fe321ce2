"""A file, list or frame that is about to be imported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from interval import files
from interval.corpus.words import is_empty, loose
from interval.errors import IntervalError, quote, unknown
from interval.files.cells import as_text, plain

_COLUMNS = ("text_column", "label_column", "labels", "guess_column", "guesses")
_READING = ("header", "encoding", "sheet", "name")


@dataclass(frozen=True)
class Incoming:
    """A source, read and checked."""

    table: files.Table
    text_columns: list[str]
    texts: list[str]
    labels: list[str]  # "" where there is none
    guesses: list[str]  # the same

    @classmethod
    def read(
        cls,
        source: Any,
        text_column: str | Sequence[str] | None = None,
        label_column: str | None = None,
        labels: Mapping[int, Any] | Sequence[Any] | None = None,
        prefer: Sequence[str] = (),
        guess_column: str | None = None,
        guesses: Mapping[int, Any] | Sequence[Any] | None = None,
        **reading: Any,
    ) -> "Incoming":
        if stray := reading.keys() - _READING:
            raise unknown("option", min(stray), [*_COLUMNS, *_READING])
        if guess_column and guess_column == label_column:
            raise IntervalError(f"{quote(guess_column)} cannot hold both labels and guesses.")
        wanted = [text_column] if isinstance(text_column, str) else list(text_column or ())
        excluded = list(filter(None, [label_column, guess_column]))
        hints = [*wanted, *excluded]
        table = (
            source
            if isinstance(source, files.Table)
            else files.read_table(source, hints=hints, **reading)
        )
        given, guessed = (
            list(map(str.strip, table.column(column) if column else _listed(listed, len(table))))
            for column, listed in [(label_column, labels), (guess_column, guesses)]
        )
        columns = files.text_columns(table, text_column, exclude=excluded, prefer=prefer)
        texts = table.texts(columns)
        if all(map(is_empty, texts)):
            raise IntervalError(
                f"There are no texts in {quote(columns)}. Check the file and column."
            )
        return cls(table, columns, texts, given, guessed)

    def class_names(self) -> list[str]:
        """The distinct labels or, without any, guesses; each as first spelled."""
        named = self.labels if any(self.labels) else self.guesses
        spellings = reversed(dict.fromkeys(filter(None, named)))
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
