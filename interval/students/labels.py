"""What `predict` returns."""

from typing import Any

import numpy as np


class Labels(list[str]):
    """A list that also does what code written for scikit-learn expects of an array: `== "spam"`
    gives a mask, a mask selects, and there are `shape`, `tolist` and the like."""

    def __eq__(self, other: object) -> Any:
        return super().__eq__(other) if isinstance(other, list) else np.array(self, object) == other

    def __ne__(self, other: object) -> Any:
        return np.logical_not(self == other) if not isinstance(other, list) else list(self) != other

    def __getitem__(self, at: Any) -> Any:
        plain = isinstance(at, int | np.integer | slice)
        return super().__getitem__(at) if plain else np.array(self, object)[at]

    def __getattr__(self, name: str) -> Any:
        if name not in ("astype", "ravel", "reshape", "shape", "size", "tolist"):
            raise AttributeError(name)
        return getattr(np.array(self, object), name)
