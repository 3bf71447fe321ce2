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
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import starmap
from pathlib import Path

from filelock import FileLock, Timeout

from interval import tuning
from interval.cluster import Mapper
from interval.corpus.bag import Bag
from interval.corpus.stored import StoredCorpus
from interval.errors import Unavailable
from interval.features import large
from interval.features.cache import FeatureCache
from interval.features.chunks import Chunked
from interval.features.hiding import hidden
from interval.features.settings import Settings
from interval.history.log import Log
from interval.store import FILE, Store
from interval.teaching.jobs import Failures, explain

JOB = "indexing"
Progress = Callable[[int, int], None]  # docs indexed, docs in all
_POLL_SECONDS = 0.05
_FEW_TEXTS = 3_000
_ATTEMPTS = 3  # for a process that is killed from outside


def open_texts(store: Store) -> tuple[StoredCorpus, FeatureCache]:
    """The corpus, and the features of the docs that it holds in memory."""
    with store.intact():
        settings = Settings.from_json(store.get("settings"))
    folder = store.file.parent / "cache" / "features"

    def split(texts: list[str]) -> Bag:
        return (cache if texts is cache.texts else Chunked(folder, texts, settings)).words()

    corpus = StoredCorpus(store, split)
    cache = FeatureCache(folder, corpus.texts.held, settings)
    cache.fetch = corpus.read
    return corpus, cache


def build(
    store: Store,
    cache: FeatureCache,
    stopped: Callable[[], bool],
    docs: int,
    asked: Iterable[str],
    mapper: Mapper = starmap,
) -> None:
    """Compute and save what `cache.wanted` lists, until done, stopped or the cache is deleted."""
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
        wanted, first = cache.wanted(docs, asked), marker
        tasks = ((cache.families[f].compute, cache.texts[c.start : c.stop]) for c, f in wanted)
        for (chunk, family), block in zip(wanted, mapper(operator.call, tasks), strict=True):
            if stopped() or not first.exists():  # then someone has deleted the cache
                return
            for_teacher = cache.families[family].taught and family != "tags"
            if chunk.start == 0 and for_teacher and (described := Log(store).state().described):
                told = Chunked(cache.folder, described, cache.settings)  # questions need these too
                for each in told.chunks:
                    told.read(each, family)
            try:
                cache.save(chunk, family, block)
            except Unavailable:
                if first.exists():
                    raise
            first = cache.file(*wanted[0])
            if chunk.start >= tuning.SAMPLE and family == "embedding":
                large.release()
    finally:
        lock.release()


def in_every_text(
    family: str, corpus: StoredCorpus, cache: FeatureCache, progress: Progress | None
) -> Bag:
    """A slow family's names, computed here where they are missing."""
    said = False

    def bags() -> Iterator[Bag]:
        nonlocal said
        for start, part in corpus.parts():
            files = Chunked(cache.folder, part.texts, cache.settings) if start else cache
            for chunk in files.chunks:
                cache.check_open()
                if progress:
                    progress(start + chunk.start, len(corpus))
                elif not (said or files.file(chunk, family).exists()):
                    left, said = len(corpus) - start - chunk.start, True
                    print(f"Reading {left:,} texts for a rule, once.", file=sys.stderr)
                yield files.read(chunk, family).bag

    return corpus.memo(("slow", family), lambda: Bag.joined(bags()))


class Indexer:
    """Runs `build` as far as is needed or, if `live`, for every text. That takes a process of low
    priority, whose memory is given back, unless a script is waiting for just a few texts."""

    def __init__(
        self, store: Store, cache: Callable[[], FeatureCache], failures: Failures, live: bool
    ) -> None:
        self._store, self._cache, self._failures = store, cache, failures
        self._live, self._docs = live, sys.maxsize if live else tuning.NEEDED_TEXTS
        self.asked: frozenset[str] = frozenset()  # slow families that are wanted for every text
        self.mapper: Mapper = starmap  # what runs the tasks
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

    def wait(
        self, docs: int | None = None, progress: Progress | None = None, announce: bool = True
    ) -> None:
        """Return once that many docs, or all, are indexed. Each call tries a failed job again."""
        cache = self._cache()
        if len(cache.loaded or ()) >= min(docs or len(cache.texts), len(cache.texts)):
            return
        self._docs = max(self._docs, docs or sys.maxsize)
        self.start()
        total = min(docs or sys.maxsize, len(cache.texts))
        if announce and progress is None and (done := cache.indexed()) < total:
            print(f"Waiting for indexing: {done:,} of {total:,} texts are read.", file=sys.stderr)
        while True:
            running, cache = self.running, self._cache()
            indexed, total = cache.indexed(), min(docs or sys.maxsize, len(cache.texts))
            if progress:
                progress(min(indexed, total), total)
            if indexed >= total:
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
        with self._starting:  # or a thread might be made, but not yet started
            self._closed.set()
        if self._thread:
            self._thread.join()

    def _done(self) -> bool:
        cache = self._cache()
        self.asked &= cache.families.keys()
        self.asked -= {name for name in self.asked if cache.computed(name) == len(cache.texts)}
        return cache.indexed() >= min(self._docs, len(cache.texts)) and not self.asked

    def stopped(self) -> bool:
        alive = threading.main_thread().is_alive() and self._store.file.exists()
        return self._closed.is_set() or not alive

    def _run(self) -> None:
        try:
            while not self.stopped() and not self._done():
                many = len(self._cache().texts) > _FEW_TEXTS and self.mapper is starmap
                if self._live or many:
                    self._supervise()
                else:
                    self._build(self._cache())
        except Exception as error:
            # A Python that is exiting refuses new threads, which is no failure of the job.
            threading.main_thread().join(0.2)
            if not self.stopped():
                self._failures.record(JOB, explain(error))

    def _build(self, cache: FeatureCache) -> None:
        def stopped() -> bool:
            return self.stopped() or self._cache() is not cache

        build(self._store, cache, stopped, self._docs, self.asked, self.mapper)

    def _supervise(self) -> None:
        command = [sys.executable, "-P", "-m", __name__, str(self._store.file.parent)]
        command += [str(os.getpid()), str(self._docs), *self.asked]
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


def _main(folder: Path, parent_id: int, docs: int, asked: list[str]) -> None:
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
        cache = open_texts(store)[1]
        # spaCy loads torch if it can, at a cost of a second and 300 MB. Few pipelines use it.
        tagging = any(family == "tags" for _, family in cache.wanted(docs, asked))
        if tagging and not (cache.settings.pipeline or "").endswith("_trf"):
            with hidden("torch"):
                import_module("spacy")
        build(store, cache, lambda: store.get("revision") != revision, docs, asked)
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:
        sys.stdout.buffer.write(explain(error)[:1000].encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    _main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
