"""Directions, and the centres of groups of them."""

import numpy as np


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1; zero rows stay zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6)


def members(groups: np.ndarray) -> np.ndarray:
    """Points × the groups that are not empty, with a 1 for each point's own."""
    return (groups[:, None] == np.unique(groups)).astype(np.float32)


def centres(points: np.ndarray, groups: np.ndarray, steps: int) -> np.ndarray:
    """Of groups of unit vectors, after so many steps of k-means. Empty groups are dropped."""
    for _ in range(steps):
        found = unit(members(groups).T @ points)
        groups = (points @ found.T).argmax(1)
    return found[np.unique(groups)]
