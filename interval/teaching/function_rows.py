"""A row as a labelling function sees it: as it would in Snorkel, from a pandas frame."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

_WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")  # 007 is a code, and stays one
_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,14})?(\.[0-9]+)?(?<=[0-9])([eE][-+]?[0-9]{1,2})?")


def typed(cells: Sequence[Any]) -> Sequence[Any]:
    """A column of a CSV file is text. One of numbers or truth values becomes that, with NaN in its
    gaps, which fails every comparison."""
    filled = {cell.strip() if isinstance(cell, str) else repr(cell) for cell in cells}
    filled -= {"", "None"} if None in cells else {""}
    values: dict[str, Any] = {}
    for cell in filled:
        if _WHOLE.fullmatch(cell) or _NUMBER.fullmatch(cell):
            values[cell] = int(cell) if _WHOLE.fullmatch(cell) else float(cell)
        elif cell.lower() in ("true", "false"):
            values[cell] = cell.lower() == "true"
        elif cell not in ("NA", "N/A", "n/a", "NaN", "nan", "null"):
            return cells
    return [values.get(str(cell).strip(), float("nan")) for cell in cells] if values else cells


@cache
def _callable(kind: type) -> type:
    return type(kind.__name__, (kind,), {"__call__": lambda cell, *a, **k: cell.method(*a, **k)})


class Row(str):
    """A text, which also has `.text` and its row's columns."""

    _cells: dict[str, Any]
    _read: set[str]  # the columns that were asked for

    def __new__(cls, text: str, cells: dict[str, Any] | None = None) -> "Row":
        row = super().__new__(cls, text)
        row._cells, row._read = (cells or {}) | {"text": text}, set()
        return row

    def __getattribute__(self, name: str) -> Any:
        own = super().__getattribute__
        if name.startswith("__") or name not in own("__dict__").get("_cells", ()):
            return own(name)
        if not hasattr(str, name):
            return self[name]
        # Beside a column called "title", `x.title` is the cell and `x.title()` is the method.
        was_read, value = name in self._read, self[name]
        value = "" if value is None else value
        kind: Any = type(value) if type(value) in (int, float, list) else str
        cell = _callable(kind)(value)

        def method(*arguments: Any, **named: Any) -> Any:
            self._read -= set() if was_read else {name}
            return own(name)(*arguments, **named)

        cell.method = method
        return cell

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        self._read.add(key)
        return self._cells[key]
