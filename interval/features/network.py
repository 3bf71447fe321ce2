"""Running a transformer over many token sequences: the choice of back end, and batching."""

import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from interval.errors import IntervalError, unknown
from interval.features import layout

PRECISIONS = ("int8", "bf16", "f32")
DEVICES = ("cpu", "cuda", "mps")


class Network:
    """A model's tokenizer and weights. The weights load on first use."""

    def __init__(self, folder: Path, masked: bool = False, exact: bool = False) -> None:
        from tokenizers import Tokenizer

        self.folder, self.masked, self.exact = folder, masked, exact
        self.config = layout.read_config(folder, "config.json")
        try:
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises plain Exception
            raise layout.damaged(folder, error) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.pad: int = self.config.get("pad_token_id") or 0
        self._backend: Any = None
        self._loading = threading.Lock()

    @property
    def longest(self) -> int:
        """The most tokens that the model takes."""
        positions = self.config.get("max_position_embeddings", 512)
        return min(positions - layout.first_position(self.config), 512)

    @property
    def backend(self) -> Any:
        with self._loading:
            if self._backend is None:
                try:
                    self._backend = self._load()
                except IntervalError:
                    raise
                except Exception as error:  # three libraries, each with errors of its own
                    raise layout.damaged(self.folder, error) from error
            return self._backend

    def _load(self) -> Any:
        from interval.features import bert

        precision = "f32" if self.exact else os.environ.get("INTERVAL_PRECISION")
        if precision and precision not in PRECISIONS:
            raise unknown("INTERVAL_PRECISION", precision, PRECISIONS)
        if _has_gpu() or not layout.is_bert(self.folder, self.config):
            from interval.features.transformer import Transformer

            return Transformer(self.folder, self.masked, precision == "f32")
        precision = precision or bert.best_precision(layout.is_measured(self.folder))
        return bert.Bert(self.folder, self.config, self.masked, precision)

    def run(self, rows: Sequence[Any], step: Callable[..., np.ndarray]) -> np.ndarray:
        """Call `step(indices, ids, mask)` on batches of like length; stack results in row order."""
        batches = list(by_length([len(row) for row in rows], self.backend.batch_tokens))

        def one(batch: np.ndarray) -> np.ndarray:
            return step(batch, *padded([rows[i] for i in batch], self.pad))

        with ThreadPoolExecutor(self.backend.workers) as threads:
            stacked = np.concatenate(list(threads.map(one, batches)))
        return stacked[np.argsort(np.concatenate(batches))]


def finite(values: np.ndarray, folder: Path) -> np.ndarray:
    """Only broken weights give anything else."""
    if not np.isfinite(values).all():
        raise layout.damaged(folder, "its results are not numbers")
    return values


def chosen_device() -> str | None:
    if (device := os.environ.get("INTERVAL_DEVICE") or None) not in (None, *DEVICES):
        raise unknown("INTERVAL_DEVICE", device, DEVICES)
    return device


def _has_gpu() -> bool:
    """Importing torch takes a second, so it is asked only where a GPU is possible."""
    possible = sys.platform == "darwin" or shutil.which("nvidia-smi")
    if chosen_device() == "cpu" or not (possible or chosen_device()):
        return False
    from interval.features.transformer import best_device

    return best_device() != "cpu"


def by_length(lengths: Sequence[int], tokens: int) -> Iterator[np.ndarray]:
    """Indices in batches of at most `tokens` tokens, padding included, longest first."""
    order = np.argsort(-np.asarray(lengths), kind="stable")
    while len(order):
        size = max(1, tokens // max(1, lengths[order[0]]))
        yield order[:size]
        order = order[size:]


def padded(rows: Sequence[Sequence[int]], pad: int) -> tuple[np.ndarray, np.ndarray]:
    """Token ids as a rectangle, and the mask of the real ones."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, pad, np.int64)
    ids[mask] = np.concatenate(rows)
    return ids, mask.astype(np.int64)
