"""What a cell can hold, and how it is shown as text."""

import json
import math
import re
import sys
from collections.abc import Mapping
from typing import Any

from interval import limits

DEPTH = 50
_SCALARS = frozenset((str, int, bool, type(None)))
_SURROGATE = re.compile("[\ud800-\udfff]")
# Texts that already start with apostrophes get one more, so that reading can undo it exactly.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-+=@＝＋－＠])")
_NUMBER = re.compile(r"[-+](?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?")


def _missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def plain(value: Any, depth: int = 0) -> Any:
    """The nearest JSON value: NaN becomes null, and dates and decimals become text."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)
    limits.check("A value", depth, DEPTH, "or more levels of nesting", "Flatten it.")
    if isinstance(value, Mapping):
        return {str(name): plain(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if _missing(value):
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return plain(value.tolist(), depth + 1) if hasattr(value, "tolist") else str(value)


def encodable(text: str) -> str:
    """JSON escapes and Python strings can hold half an emoji, which UTF-8 cannot."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_text(cell: Any) -> str:
    """A cell as a person would type it."""
    if isinstance(cell, str):
        return encodable(cell)
    if type(cell) in (int, float):
        return repr(cell)
    return "" if cell is None else encodable(json.dumps(cell, ensure_ascii=False))


def escape(cell: str) -> str:
    """The cell with an apostrophe before it, if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unescape(cell: str) -> str:
    """The cell that `escape` was given."""
    return cell[1:] if cell[:1] == "'" and escape(cell[1:]) == cell else cell
