"""A long list, a page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

import numpy as np

from interval.errors import IntervalError

T = TypeVar("T")
PAGE = 25


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    total: int
    offset: int
    limit: int

    @classmethod
    def of(
        cls,
        found: Sequence[Any] | np.ndarray,
        offset: int,
        limit: int,
        view: Callable[[Any], T] = lambda each: each,
        **more: Any,
    ) -> Self:
        """`view` is called only for what is on the page."""
        if offset < 0 or limit < 0:
            raise IntervalError(f"The offset is {offset} and the limit {limit}. Give 0 or more.")
        return cls(
            list(map(view, found[offset : offset + limit])), len(found), offset, limit, **more
        )
