"""Testing the cells of a column: `column("channel", "vip")` and `column("stars") >= 4`."""

import operator
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from interval.errors import IntervalError, quote
from interval.rules.language import Predicate
from interval.text.folding import loose

SIGNS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_PLAIN = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|inf|infinity)")
_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")
# How spreadsheets show numbers: 1,234.5 and 1.234,5. A comma before three digits could be either.
_POINT = re.compile(r"[-+]?\d{1,3}(,\d{3})+(\.\d+)?")
_COMMA = re.compile(r"[-+]?(\d+,\d+|\d{1,3}(\.\d{3})+(,\d+)?)")


def number(cell: str, column: str) -> Decimal | None:
    """None for a cell without a digit, such as an empty one or "n/a"."""
    bare = re.sub(r"[\s'$€£¥₹%]", "", loose(cell)).replace("−", "-")
    if _PLAIN.fullmatch(bare):
        return Decimal(bare)
    point, comma = _POINT.fullmatch(bare), _COMMA.fullmatch(bare)
    if point and not comma:
        return Decimal(bare.replace(",", ""))
    if comma and not point:
        return Decimal(bare.replace(".", "").replace(",", "."))
    if not any(map(str.isdigit, bare)):
        return None
    raise IntervalError(
        f"A rule compares the column {quote(column)} with a number, and its cell {quote(cell)} is "
        "not clearly one. Write numbers plainly, as in 1234.5."
    )


def _comparable(cell: str) -> str:
    """Frames turn 5 into 5.0. Codes such as 007 stay as they are."""
    whole = _WHOLE.fullmatch(folded := loose(cell))
    return whole[1] if whole else folded


def holding(predicate: Predicate, cells: Sequence[str]) -> np.ndarray:
    """Which cells pass. Each distinct one is tested once."""
    column, value = predicate.args[0], predicate.args[-1]

    def passes(cell: str) -> bool:
        if not predicate.comparison:
            return _comparable(cell) == _comparable(value)
        found = number(cell, column)
        return found is not None and SIGNS[predicate.comparison](found, Decimal(value))

    known = {cell: passes(cell) for cell in dict.fromkeys(cells)}
    return np.fromiter(map(known.__getitem__, cells), bool, len(cells))
