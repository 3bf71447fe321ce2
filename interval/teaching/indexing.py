"""Computing a project's features in the background, once, however many processes have it open.

Run as a module, this is the separate process that a server indexes in, so that answers do not wait
for Python's interpreter lock.
"""

import operator
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import starmap
from pathlib import Path

from filelock import FileLock, Timeout

from interval.cluster import Mapper
from interval.errors import Unavailable
from interval.features.cache import FeatureCache
from interval.features.families import TOPIC
from interval.features.hiding import hidden
from interval.features.settings import Settings
from interval.history.log import Log
from interval.store import FILE, Store, rows
from interval.teaching.jobs import Failures, explain

JOB = "indexing"
Progress = Callable[[int, int], None]  # docs indexed, docs in all
_POLL_SECONDS = 0.05
_ATTEMPTS = 3  # for a process that is killed from outside


def open_cache(store: Store, texts: list[str]) -> FeatureCache:
    with store.intact():
        settings = Settings.from_json(store.get("settings"))
    return FeatureCache(store.file.parent / "cache" / "features", texts, settings)


def build(
    store: Store, cache: FeatureCache, stopped: Callable[[], bool], mapper: Mapper = starmap
) -> None:
    """Compute and save what is missing, in order, until done, stopped or the cache is deleted."""
    lock = FileLock(marker := cache.folder.with_name("indexing.lock"))
    while not lock.is_locked and not stopped():
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
    if not lock.is_locked:
        return
    try:
        for draft in cache.folder.glob(".*.draft"):  # left by a process that was killed
            if time.time() - draft.stat().st_mtime > 60:
                draft.unlink()
        wanted, first = cache.wanted(), marker
        tasks = ((cache.families[f].compute, cache.texts[c.start : c.stop]) for c, f in wanted)
        for (chunk, family), block in zip(wanted, mapper(operator.call, tasks), strict=True):
            if stopped() or not first.exists():  # then someone has deleted the cache
                return
            begins = chunk.start == 0 and family in ("words", TOPIC)
            if begins and (described := Log(store).state().described):
                cache.descriptions(described, family == TOPIC)  # questions need these too
            try:
                cache.save(chunk, family, block)
            except Unavailable:
                if first.exists():
                    raise
            first = cache.file(*wanted[0])
    finally:
        lock.release()


class Indexer:
    """Runs `build` in a thread or, if `separate`, in a process of low priority."""

    def __init__(
        self, store: Store, cache: Callable[[], FeatureCache], failures: Failures, separate: bool
    ) -> None:
        self._store, self._cache, self._failures = store, cache, failures
        self._separate = separate
        self.mapper: Mapper = starmap  # what runs the tasks, when not `separate`
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        self._closed = threading.Event()

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self) -> None:
        with self._starting:
            if not self.running and not self._closed.is_set() and not self._done():
                self._failures.clear(JOB)
                self._thread = threading.Thread(target=self._run, name=JOB, daemon=False)
                self._thread.start()

    def wait(self, docs: int | None = None, progress: Progress | None = None) -> None:
        """Return once that many docs, or all, are indexed. Each call tries a failed job again."""
        cache = self._cache()
        if len(cache.loaded or ()) >= min(docs or len(cache.texts), len(cache.texts)):
            return
        self.start()
        if docs is None and progress is None and (done := cache.indexed()) < len(cache.texts):
            print(
                f"Waiting for indexing: {done:,} of {len(cache.texts):,} texts are read.",
                file=sys.stderr,
            )
        while True:
            running, cache = self.running, self._cache()
            indexed, total = cache.indexed(), len(cache.texts)
            if progress:
                progress(indexed, total)
            if indexed >= min(docs or total, total):
                return
            if not running:
                self.check_open()
                if failure := self._failures.all().get(JOB):
                    raise Unavailable(f"Indexing failed. {failure}")
                self.start()
            time.sleep(_POLL_SECONDS)

    def check_open(self) -> None:
        if self.stopped():
            raise Unavailable("The project was closed or removed. Open it again.")

    def close(self) -> None:
        self._closed.set()
        if self._thread:
            self._thread.join()

    def _done(self) -> bool:
        cache = self._cache()
        return cache.indexed() == len(cache.texts)

    def stopped(self) -> bool:
        alive = threading.main_thread().is_alive() and self._store.file.exists()
        return self._closed.is_set() or not alive

    def _run(self) -> None:
        try:
            while not self.stopped() and not self._done():
                if self._separate:
                    self._supervise()
                else:
                    self._build(self._cache())
        except Exception as error:
            # A Python that is exiting refuses new threads, which is no failure of the job.
            threading.main_thread().join(0.2)
            if not self.stopped():
                self._failures.record(JOB, explain(error))

    def _build(self, cache: FeatureCache) -> None:
        build(self._store, cache, lambda: self.stopped() or self._cache() is not cache, self.mapper)

    def _supervise(self) -> None:
        command = [sys.executable, "-P", "-m", __name__, str(self._store.file.parent)]
        command.append(str(os.getpid()))
        priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
        for _ in range(_ATTEMPTS):
            with subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, creationflags=priority
            ) as child:
                while child.poll() is None and not self.stopped():
                    time.sleep(_POLL_SECONDS)
                child.kill()
                if child.wait() == 0 or self.stopped():
                    return
                if child.stdout and (said := child.stdout.read().decode(errors="replace")):
                    raise Unavailable(said)
        raise Unavailable(f"Its process keeps dying (code {child.returncode}). Free some memory.")


def _main(folder: Path, parent_id: int) -> None:
    import psutil

    def follow_parent() -> None:
        # It polls, since on Windows a thread that waits on a pipe blocks the loading of libraries.
        with suppress(psutil.Error):
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    parent = psutil.Process(parent_id)
    threading.Thread(target=follow_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # not the lowest priority, at which a busy machine would never get to it
    try:
        store = Store(folder / FILE)
        revision = store.get("revision")
        cache = open_cache(store, rows.read_docs(store)[0])
        # spaCy loads torch if it can, at a cost of a second and 300 MB. Few pipelines use it.
        if not (cache.settings.pipeline or "").endswith("_trf"):
            with hidden("torch"):
                import_module("spacy")
        build(store, cache, lambda: store.get("revision") != revision)
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:
        sys.stdout.buffer.write(explain(error)[:1000].encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    _main(Path(sys.argv[1]), int(sys.argv[2]))
