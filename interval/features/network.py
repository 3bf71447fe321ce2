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

from interval.errors import IntervalError, quote, unknown
from interval.features.hub import first_position, read_config

PRECISIONS = ("int8", "bf16", "f32")
# RoBERTa and others have activations too uneven for 8 bits. These, by family, depth and width, have
# been compared with full precision (docs/performance.md); the rest get bf16 or f32.
_INT8_SAFE = {("bert", 12, 384), ("bert", 6, 384)}


class Network:
    """A model's tokenizer and weights. The weights load on first use."""

    def __init__(self, folder: Path, masked: bool = False, exact: bool = False) -> None:
        from tokenizers import Tokenizer

        self.folder, self.masked, self.exact = folder, masked, exact
        try:
            self.config = read_config(folder, "config.json")
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises plain Exception
            raise self._damaged(error) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.pad: int = self.config.get("pad_token_id") or 0
        self._backend: Any = None
        self._loading = threading.Lock()

    @property
    def longest(self) -> int:
        """The most tokens that the model takes."""
        positions = self.config.get("max_position_embeddings", 512)
        return min(positions - first_position(self.config), 512)

    @property
    def backend(self) -> Any:
        with self._loading:
            if self._backend is None:
                try:
                    self._backend = self._load()
                except IntervalError:
                    raise
                except Exception as error:  # three libraries, each with errors of its own
                    raise self._damaged(error) from error
            return self._backend

    def _damaged(self, error: Exception) -> IntervalError:
        return IntervalError(
            f"Cannot load the model in {quote(str(self.folder))}: {quote(error)}. "
            "Download or export it again, or choose another."
        )

    def _load(self) -> Any:
        from interval.features import bert

        precision = "f32" if self.exact else os.environ.get("INTERVAL_PRECISION")
        if precision and precision not in PRECISIONS:
            raise unknown("INTERVAL_PRECISION", precision, PRECISIONS)
        if _has_gpu() or not bert.supports(self.folder, self.config):
            from interval.features.transformer import Transformer

            return Transformer(self.folder, self.masked, precision == "f32")
        shape = tuple(map(self.config.get, ("model_type", "num_hidden_layers", "hidden_size")))
        precision = precision or bert.best_precision(shape in _INT8_SAFE)
        return bert.Bert(self.folder, self.config, self.masked, precision)

    def run(self, rows: Sequence[Sequence[int]], step: Callable[..., np.ndarray]) -> np.ndarray:
        """Call `step(indices, ids, mask)` on batches of like length; stack results in row order."""
        batches = list(by_length([len(row) for row in rows], self.backend.batch_tokens))

        def one(batch: np.ndarray) -> np.ndarray:
            return step(batch, *padded([rows[i] for i in batch], self.pad))

        with ThreadPoolExecutor(self.backend.workers) as threads:
            stacked = np.concatenate(list(threads.map(one, batches)))
        return stacked[np.argsort(np.concatenate(batches))]


def _has_gpu() -> bool:
    """Importing torch takes a second, so it is asked only where a GPU is possible."""
    if sys.platform != "darwin" and not shutil.which("nvidia-smi"):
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
