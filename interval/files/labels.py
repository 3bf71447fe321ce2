"""What a label column says: the classes in each cell, and whether a person gave them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

from interval.errors import IntervalError, quote
from interval.files.cells import as_column, plain
from interval.files.table import Table, key
from interval.files.tools import GUESSED, choices
from interval.text.folding import spelling

_SOURCES = {*GUESSED, "expert", "imported", "audit", "label", "empty", ""}
_FLAGS = dict.fromkeys(["1", "true", "yes", "y", "x", "✓"], True)
_FLAGS |= dict.fromkeys(["0", "false", "no", "n", ""], False)
_PRINTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?P<word>True|False|None)""")
# What stands between classes. A sentence has "; " and ", " too, and "C#" is one name.
_JOINTS = [re.compile(joint) for joint in (r"\|", r"(?<=[^\s#])#(?=[^\s#])", ";", ",")]


def guessed_rows(table: Table, column: str) -> list[bool]:
    """Which rows' classes no person gave, going by the columns that we write beside them."""
    at, names = table.position(column), list(map(key, table.columns))
    if names[at : at + 2] == ["predicted", "confidence"]:
        return [True] * len(table)
    # Exporting again moves all three aside: label_original, confidence_original, source_original.
    beside = [n for n in range(at + 1, len(names))[:2] if names[n].startswith("source")]
    beside += [n for n, name in enumerate(names) if (names[at], name) == ("label", "source")]
    for place in beside:
        sources = [cell.strip().lower() for cell in table.column(table.columns[place])]
        ours = "confidence" in names or set(sources) <= _SOURCES
        if ours and not set(sources).isdisjoint(GUESSED):
            return [source in GUESSED for source in sources]
    return [False] * len(table)


def rejected_classes(table: Table, column: str) -> list[str]:
    """For each row of a Prodigy export, the class that it was said not to have, or ""."""
    if key(column) != "label" or not {"answer", "label_original"} <= set(table.columns):
        return [""] * len(table)
    pairs = zip(table.column("answer"), table.column("label_original"), strict=True)
    return [label if answer == "reject" else "" for answer, label in pairs]


def _as_json(printed: str) -> str:
    """A list, set or dict of names, from the way that Python or NumPy prints it."""

    def token(found: re.Match[str]) -> str:
        if found["word"]:
            return {"None": "null"}.get(found[0], found[0].lower())
        return json.dumps(re.sub(r"\\(.)", r"\1", found[0][1:-1]))

    bare = _PRINTED.sub("", printed)
    written = _PRINTED.sub(token, printed if ":" in bare else f"[{printed[1:-1]}]")
    return written if "," in bare else re.sub(r'"\s+"', '", "', written)


def _listed(cell: Any) -> list[str]:
    """The items of a list, also of one that was written out as JSON or by Python."""
    if isinstance(cell, str) and cell[:1] + cell[-1:] in ("[]", "{}") and len(cell) < 10_000:
        for written in (cell, _as_json(cell)):
            with suppress(ValueError, RecursionError):
                return _listed(plain(json.loads(written)))
    if isinstance(cell, dict):
        cell = choices(cell) or cell.get("name") or [name for name, on in cell.items() if on == 1]
    if isinstance(cell, list):
        return [item for each in cell for item in _listed(each)]
    return list(filter(None, map(str.strip, as_column([cell]))))


def says_none(cell: Any) -> bool:
    """Whether it is a list of no classes, which is not the same as a blank."""
    return plain(cell) in ([], "[]", "{}", "set()") or plain(cell) == {"choices": []}


def flag_columns(table: Table) -> list[str]:
    """Those that could each say whether a text has one tag, if there are several."""
    step = len(table) // 5_000 + 1
    seen = {name: {_flag(cell) for cell in table.cells(name, step)} for name in table.columns}
    found = [name for name, flags in seen.items() if flags <= _FLAGS.keys() and flags != {""}]
    return found if found[1:] else []


def _flag(cell: Any) -> str:
    return as_column([plain(cell)])[0].strip().lower().removesuffix(".0")


def from_flags(table: Table, columns: Sequence[str]) -> tuple[list[Any], bool]:
    """For each row, the names of the columns that are ticked, or None if all are blank. And
    whether the file spells out "no", so that a blank cannot mean that."""
    names = [table.columns[table.position(column)] for column in columns]
    flags = [list(map(_flag, table.cells(name))) for name in names]
    for name, own in zip(names, flags, strict=True):
        if stray := next((flag for flag in own if flag not in _FLAGS), None):
            raise IntervalError(
                f"Row {own.index(stray) + 1} has {quote(stray)} in the column {quote(name)}. A "
                "column for one tag holds 1 or 0, yes or no, or an x."
            )
    rows = list(zip(*flags, strict=True))
    ticked = [list(compress(names, map(_FLAGS.get, row))) if any(row) else None for row in rows]
    return ticked, any(flag and not _FLAGS[flag] for own in flags for flag in set(own))


def _joins(joint: re.Pattern[str], cells: set[str], is_class: Callable[[str], bool]) -> bool:
    """Whether the parts lead lives of their own: alone, or in another place in another cell. In
    "Hardware|Printer" and "Hardware|Screen" they do not, nor in "Yes, definitely" beside "Yes"."""
    split = [[spelling(part) for part in joint.split(cell)] for cell in cells]
    places = defaultdict(set)
    for parts in split:
        for at, part in enumerate(parts):
            places[part].add(at if parts[1:] else -1)
    enough = all if joint.pattern == "," else any
    return any(
        enough(len(places[part]) > 1 or is_class(part) for part in parts)
        for parts in split
        if parts[1:]
    )


def items(
    cells: Sequence[Any], is_class: Callable[[str], bool], tagged: bool = False
) -> list[tuple[str, ...]]:
    """The names in each cell. One that `is_class` as a whole is never taken apart. Where the cells
    are known to be `tagged`, the first joint that any has needs no further proof."""
    keys = [cell if isinstance(cell, str) else (repr(cell),) for cell in cells]
    distinct = dict(zip(keys, cells, strict=True))
    read = {
        name: [cell.strip()] if isinstance(cell, str) and is_class(cell) else _listed(plain(cell))
        for name, cell in distinct.items()
    }
    for joint in _JOINTS:
        unknown = {item for listed in read.values() for item in listed if not is_class(item)}
        taken = tagged and any(map(joint.search, unknown))
        if taken or _joins(joint, unknown, is_class):
            tagged = False
            parts = {
                item: list(filter(None, map(str.strip, joint.split(item)))) for item in unknown
            }
            read = {n: [p for i in listed for p in parts.get(i, [i])] for n, listed in read.items()}
    found = {name: tuple(listed) for name, listed in read.items()}
    return list(map(found.__getitem__, keys))
