"""Background work: serving the last result while the next is computed, and reporting failures."""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from interval.errors import IntervalError

T = TypeVar("T")
_log = logging.getLogger("interval")


class _OneCore:
    """Keeps matrix routines on one core while anyone is inside. The teacher's matrices are small,
    and threads that spin waiting for a core that indexing holds make them many times slower."""

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0

    @cached_property
    def _libraries(self) -> Any:
        import scipy.linalg  # noqa: F401  # it has a BLAS of its own, to be found with NumPy's
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit = self._libraries.limit(limits=1)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.restore_original_limits()


one_core = _OneCore()


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, IntervalError) else f"{type(error).__name__}: {error}"


class Failures:
    """The last failure of each job. It is also kept on disk, for `status` in another process."""

    def __init__(self, folder: Path, closed: Callable[[], bool]) -> None:
        self._folder, self._closed = folder, closed
        self._own: dict[str, str] = {}  # the failure may be that the disk is full

    def record(self, job: str, message: str) -> None:
        self._own[job] = message
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            (self._folder / f"{job}.failed").write_text(message, "utf-8")

    def clear(self, job: str) -> None:
        self._own.pop(job, None)
        with suppress(OSError):
            (self._folder / f"{job}.failed").unlink()

    def all(self) -> dict[str, str]:
        found = {}
        for file in self._folder.glob("*.failed"):
            with suppress(OSError):
                found[file.stem] = file.read_text("utf-8", "replace") or "The disk may be full."
        return found | self._own

    @contextmanager
    def watching(self, job: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._closed():  # the job was cut short, and did not fail
                raise
            if not isinstance(error, IntervalError):
                _log.exception("%s failed", job)
            self.record(job, explain(error))
            raise
        self.clear(job)


class Latest(Generic[T]):
    """A value that is computed again whenever `stamp()` has changed."""

    def __init__(self, stamp: Callable[[], Hashable], compute: Callable[[], T]) -> None:
        self._stamp, self._compute = stamp, compute
        self._ready: tuple[Hashable, T] | None = None
        self._computing = threading.Lock()
        self._worker = ThreadPoolExecutor(1, "interval")
        self._queued: Future[T] | None = None
        self.took = 0.0  # seconds, the last time

    def fresh(self) -> T:
        with self._computing:
            stamp = self._stamp()
            if self._ready is None or self._ready[0] != stamp:
                start = time.monotonic()
                self._ready = (stamp, self._compute())
                self.took = time.monotonic() - start
            return self._ready[1]

    def refresh(self, delay: float = 0) -> Future[T]:
        """Bring the value up to date in the background, after so many seconds."""

        def later() -> T:
            time.sleep(delay)
            return self.fresh()

        queued = self._queued
        if queued is None or queued.running() or queued.done():
            queued = self._queued = self._worker.submit(later)
        return queued

    def recent(self, patience: float = 0) -> tuple[T | None, bool]:
        """The last value, if any, and whether it is stale. Waits that long for a fresh one, unless
        the last took over twice as long."""
        stamp = self._stamp()
        if self.took < 2 * patience and not (self._ready and self._ready[0] == stamp):
            wait([self.refresh()], patience)
        made_at, value = self._ready or (None, None)
        return value, made_at != stamp

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
