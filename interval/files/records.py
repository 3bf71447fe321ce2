"""JSON, JSON Lines, data frames and Python lists: sources whose values have types."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from interval.errors import IntervalError, quote
from interval.files.cells import plain
from interval.files.decoding import TextFile
from interval.files.table import Stream, column_names
from interval.files.tools import Question, Record, flatten

LINE_SUFFIXES = (".jsonl", ".ndjson")


def _record(item: Any) -> Record:
    if isinstance(item, dict | Mapping):
        return flatten(item if isinstance(item, dict) else dict(item))
    if isinstance(item, list | tuple):
        return {f"column_{n}": cell for n, cell in enumerate(item, 1)}
    return {"text": item}


def read_items(items: Callable[[], Iterable[Any]]) -> Stream:
    """Texts or records as rows. They are read twice, as the last may bring a new field."""
    fields: dict[Any, Any] = {}
    for item in items():
        fields.update(_record(item))
    order = names = list(fields)
    if asked := [field for field in fields if isinstance(field, Question)]:
        # Label Studio's one question is the label. Several keep their own names.
        text, rest = ["text"] * ("text" in fields), [f for f in fields if f not in ["text", *asked]]
        order = [*text, *asked, *rest]
        names = [*text, *([each.name for each in asked] if asked[1:] else ["label"]), *rest]
    rows = ([record.get(field) for field in order] for record in map(_record, items()))
    return column_names(names), rows


def _parse(text: str, shown: str, line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        near = text[error.pos :][:30].partition("\n")[0] or text.strip()[-30:]
        raise IntervalError(
            f"Line {line + error.lineno - 1:,} of {shown} is not valid JSON, near {quote(near)}: "
            f"{error.msg.removesuffix(' at')}. Mend that line, or export the file again."
        ) from None
    except (RecursionError, ValueError):
        raise IntervalError(
            f"The JSON from line {line:,} of {shown} is nested too deeply, or has a number of "
            "thousands of digits. Give a list of texts or of flat records."
        ) from None


def _from_columns(columns: Mapping[Any, Any], shown: str) -> list[Record]:
    """Records from {name: [values]}, or from pandas's {name: {row: value}}."""
    values = [list(v.values() if isinstance(v, Mapping) else v) for v in columns.values()]
    if len(set(map(len, values))) > 1:
        raise IntervalError(
            f"{shown} has lists of different lengths, {quote(list(columns))}. "
            "Give one list of texts or of records."
        )
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]


def unwrap(document: Any, shown: str) -> list[Any]:
    """The items of a JSON document or a dict: a list, a wrapped list, columns, or one record."""
    if not isinstance(document, Mapping):
        return document if isinstance(document, list) else [document]
    if not document or flatten(dict(document)) != document or isinstance(document.get("text"), str):
        return [document] if document else []
    if isinstance(names := document.get("columns"), list) and "data" in document:
        rows = unwrap(document["data"], shown)
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return [dict(zip(column_names(names), row, strict=True)) for row in rows]
    values = list(document.values())
    if all(isinstance(value, Mapping) for value in values):
        by_column = all(str(row).isdigit() for value in values for row in value)
        if by_column:
            return _from_columns(document, shown)
        if len(values) == 1:
            return unwrap(plain(values[0]), shown)
        return [{"id": name, **value} for name, value in document.items()]
    lists = {n: v for n, v in document.items() if is_collection(v) and not isinstance(v, Mapping)}
    tables = {n: v for n, v in lists.items() if len(v) and all(isinstance(i, Mapping) for i in v)}
    if len(tables) > 1:
        raise IntervalError(
            f"{shown} has several lists of records, {quote(list(tables))}. Keep one of them."
        )
    if tables:
        return list(*tables.values())
    return _from_columns(lists, shown) if lists else [document]


def is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def looks_like_json(file: TextFile) -> bool:
    """For a file whose name does not say. A text may well start with "[" too."""
    first = next(filter(str.strip, file.lines()), "").strip()
    return (
        first in ("[", "{")
        or first.startswith(('{"', '[{"'))
        or (first[:2] == '["' and _is_json(first))
    )


def read_json(file: TextFile, suffix: str) -> Stream:
    """One JSON document, or one on each line, whatever the file's name says."""
    lines = filter(str.strip, file.lines())
    first, second = next(lines, ""), next(lines, "")
    if not first:
        return [], iter(())
    lone_record = suffix in LINE_SUFFIXES and first.lstrip().startswith("{")
    if (second or lone_record) and _is_json(first):
        return read_items(
            lambda: (
                _parse(line.rstrip(), file.shown, number)
                for number, line in enumerate(file.lines(), 1)
                if not line.isspace()
            )
        )
    items = unwrap(_parse(file.text(), file.shown), file.shown)
    return read_items(lambda: items)


def _from_dataset(dataset: Any) -> Stream:
    # A ClassLabel column stores numbers; its names are the labels.
    names = {name: getattr(kind, "names", None) for name, kind in dataset.features.items()}

    def cell(name: str, value: Any) -> Any:
        if (classes := names[name]) and isinstance(value, int):
            return classes[value] if value >= 0 else None
        return value

    records = dataset.with_format(None)
    return column_names(names), ([cell(name, record[name]) for name in names] for record in records)


def _listed(source: Any) -> list[Any]:
    if isinstance(source, Mapping):
        return unwrap(source, "The dict")
    # NumPy, pandas and Arrow; iterating over an Arrow table would give its columns.
    for method in ("to_pylist", "tolist"):
        if hasattr(source, method):
            return getattr(source, method)()
    return list(source)


def read_object(source: Any) -> Stream:
    """A frame, Series or Dataset, known by its methods so that its library is never imported."""
    if hasattr(source, "collect_schema") and not hasattr(source, "iter_rows"):
        source = source.collect()
    if getattr(source, "features", None) is not None and hasattr(source, "with_format"):
        return _from_dataset(source)
    if hasattr(source, "itertuples"):
        rows = source.itertuples(index=False, name=None)
    elif hasattr(source, "iter_rows"):
        rows = source.iter_rows()
    elif isinstance(source, Mapping) and hasattr(source, "with_format"):
        raise IntervalError(f"The data set has the splits {quote(list(source))}. Give one of them.")
    elif (is_collection(source) or hasattr(source, "to_pylist")) and not hasattr(source, "read"):
        items = _listed(source)
        return read_items(lambda: items)
    else:
        raise IntervalError(
            f"Cannot read texts from {quote(source)}. Give a path, a list or a data frame."
        )
    return column_names(source.columns), rows
