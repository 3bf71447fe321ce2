"""What a model is given to classify: texts alone, or a table with more columns."""

from collections.abc import Mapping, Sequence
from typing import Any

from interval import files
from interval.corpus.texts import Corpus
from interval.errors import IntervalError, quote
from interval.files.cells import encodable
from interval.text.markup import visible


def as_corpus(given: Any, text_columns: Sequence[str]) -> Corpus:
    """The texts in a list, array, series or data-set column. In a frame or a list of dicts, they
    are in `text_columns` if it has those."""
    if isinstance(given, Corpus):
        return given
    if isinstance(given, str | bytes) or not (
        hasattr(given, "__getitem__") or hasattr(given, "__iter__")
    ):
        raise IntervalError(f"Expected a list of texts, not {quote(given)}. Put it in a list.")
    named = hasattr(given, "columns") or hasattr(given, "column_names")
    shape: Any = getattr(given, "shape", ())
    if len(shape) == 2 and not named:
        if shape[1] != 1:
            raise IntervalError(f"The array has {shape[1]} columns. Pass the column of texts.")
        given = given[:, 0]
    texts = [] if named else list(given)
    if named or (texts and isinstance(texts[0], Mapping)):
        table = files.read_table(given if named else texts)
        return Corpus.of(table, table.texts(files.text_columns(table, prefer=text_columns)))
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise IntervalError(f"Item {position} is {quote(text)}, not a text. Pass strings only.")
    return Corpus([visible(encodable(text)) for text in texts])


def with_columns(corpus: Corpus, columns: Mapping[str, Sequence[Any]] | None) -> Corpus:
    if columns is None:
        return corpus
    if short := [name for name, cells in columns.items() if len(cells) != len(corpus)]:
        raise IntervalError(f"The column {quote(short[0])} needs one cell for each text.")
    return Corpus.of(files.Table([], []).with_columns(columns), corpus.texts)
