"""What a cell can hold, and how it is shown as text."""

import json
import math
import re
import sys
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from interval import limits

DEPTH = 50
_KEPT = frozenset((int, bool, type(None), date, time, datetime, timedelta, Decimal, bytes))
_SURROGATE = re.compile("[\ud800-\udfff]")
# Texts that already start with apostrophes get one more, so that reading can undo it exactly.
# Excel takes all that the first finds for a formula. Only what the second finds can do anything.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-+=@＝＋－＠])(?!(?<=^[-+])\d*[.,]?\d+(?:[eE][-+]?\d+)?\Z)")
LIVE_FORMULA = re.compile(r"(?s)'*\s*(?:[=＝]|[-+@＋－＠](?:.*?(?:\w\(|\|[^|]*!)|[-+=$\d]+[+*^]))")


def plain(value: Any, depth: int = 0) -> Any:
    """The nearest of Python's own values. NaN becomes None."""
    if isinstance(value, str):
        return encodable(str.__str__(value))
    if type(value) in _KEPT:
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    limits.check("A value", depth, DEPTH, "or more levels of nesting", "Flatten it.")
    if isinstance(value, Mapping):
        return {plain(str(name)): plain(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    for method in ("to_pydatetime", "to_pytimedelta", "tolist"):
        if hasattr(value, method):
            return plain(getattr(value, method)(), depth + 1)
    return str(value)


def encodable(text: str) -> str:
    """JSON escapes and Python strings can hold half an emoji, which UTF-8 cannot."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_text(cell: Any) -> str:
    """A cell as a person would type it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool | list | dict):
        return as_json(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def as_column(cells: Iterable[Any]) -> list[str]:
    # Frames turn whole numbers into floats when some are missing: class 1 is not "1.0".
    return [as_text(int(c) if type(c) is float and c.is_integer() else c) for c in cells]


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _for_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_for_json, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


_encode = json.JSONEncoder(
    ensure_ascii=False,
    allow_nan=False,
    default=lambda cell: cell.isoformat() if hasattr(cell, "isoformat") else as_text(cell),
).encode


def as_json(value: Any) -> str:
    """JSON has no dates, decimals or infinity, so those become text."""
    try:
        return _encode(value)
    except ValueError:
        return _encode(_for_json(value))


def escape(cell: str, formula: re.Pattern[str]) -> str:
    """The cell with an apostrophe before it, if a spreadsheet would take it for a formula."""
    return f"'{cell}" if formula.match(cell) else cell


def unescape(cell: str, formula: re.Pattern[str]) -> str:
    """The cell that `escape` was given."""
    return cell[1:] if cell[:1] == "'" and formula.match(cell[1:]) else cell
