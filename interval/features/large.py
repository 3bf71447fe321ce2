"""The teacher's large models. Each takes up to a gigabyte, so only the last one used is kept."""

import gc
import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
_kept: dict[Any, Any] = {}
_loading = threading.RLock()


def model(opener: Callable[[Any], T], name: object) -> T:
    with _loading:
        if (opener, name) not in _kept:
            release()
            _kept[opener, name] = opener(name)
        return _kept[opener, name]


def release() -> None:
    with _loading:
        if _kept:
            _kept.clear()
            gc.collect()
