"""A row's cells as JSON. A value that JSON has no type for is written as {"\\0": [type, text]}."""

import json
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

_MARK, _MICROSECOND = "\0", timedelta(microseconds=1)
_TYPES: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    **{kind: (str, kind.fromisoformat) for kind in (date, time, datetime)},
    timedelta: (lambda span: span // _MICROSECOND, lambda count: count * _MICROSECOND),
    Decimal: (str, Decimal),
    bytes: (bytes.hex, bytes.fromhex),
}
_READERS = {kind.__name__: read for kind, (_, read) in _TYPES.items()}


def _marked(value: Any) -> dict[str, Any]:
    return {_MARK: [type(value).__name__, _TYPES[type(value)][0](value)]}


def _unmarked(record: dict[str, Any]) -> Any:
    match record:
        case {"\0": [str(kind), saved]} if kind in _READERS:
            return _READERS[kind](saved)
    return record


encode = json.JSONEncoder(default=_marked).encode
decode = json.JSONDecoder(object_hook=_unmarked).decode
