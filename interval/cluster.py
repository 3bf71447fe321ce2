"""Running one function over a stream of tasks, here or on a Dask cluster."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import starmap
from typing import Any

from interval.errors import IntervalError, Unavailable, quote, unknown

ENGINES = ("local", "dask")
# Like itertools.starmap: lazy, and results come in the order of the tasks.
Mapper = Callable[[Callable[..., Any], Iterable[Any]], Iterator[Any]]


@contextmanager
def mapping(engine: str = "local", scheduler: str | None = None) -> Iterator[Mapper]:
    """`scheduler` is a Dask scheduler's address. Without one, Dask starts workers here."""
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    if engine == "local" and not scheduler:
        yield starmap
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise IntervalError(
            "This needs the dask extra. Run: pip install distributed cryptography"
        ) from None
    # A scheduler runs whatever it is sent, so ours takes only a key that no other user has.
    local = {"security": True, "dashboard_address": None, "silence_logs": logging.CRITICAL}
    try:
        client = (
            Client(scheduler, timeout=20) if scheduler else Client(threads_per_worker=1, **local)
        )
    except (OSError, ValueError) as error:
        raise Unavailable(
            f"Cannot reach the Dask scheduler {quote(scheduler)} ({quote(error)}). "
            "Check its address."
        ) from error

    def mapper(function: Callable[..., Any], tasks: Iterable[Any]) -> Iterator[Any]:
        # Enough in flight to keep every worker busy, and few enough for constant memory.
        running: deque[Any] = deque()
        for task in tasks:
            running.append(client.submit(_call, function, _Sealed(task), pure=False))
            if len(running) > 2 * max(1, sum(client.nthreads().values())):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    with client:
        try:
            yield mapper
        except KilledWorker as error:
            raise Unavailable(
                "Dask workers keep dying on a task. Give them more memory."
            ) from error


class _Sealed:
    """Hides arguments from Dask, which would search every text for the name of another task."""

    def __init__(self, arguments: Any) -> None:
        self.arguments = arguments


def _call(function: Callable[..., Any], sealed: _Sealed) -> Any:
    return function(*sealed.arguments)
