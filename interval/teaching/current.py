"""The one owner of "is this current?": it gives out snapshots, and keeps derived work in step."""

import sys
import threading
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from interval.corpus.texts import Corpus
from interval.errors import unknown
from interval.features.cache import FeatureCache
from interval.features.encoder import load_topic_encoder
from interval.files.cells import as_column
from interval.history.log import Log
from interval.rules import Condition, matching
from interval.store import Store, rows
from interval.teaching import indexing
from interval.teaching.jobs import Failures, Latest, one_core
from interval.teaching.snapshot import Fitted, Snapshot

if TYPE_CHECKING:  # it loads SciPy, which `status` and `label` have no use for
    from interval.teaching.training import Trained

STUDENTS = ("default", "tiny", "finetune")
_FIT_PATIENCE, _STUDENT_PATIENCE = 0.03, 0.1  # seconds that a person waits before the last is used
_POLL_SECONDS, _LONGEST_REST = 0.25, 10
_NEWEST = 8  # labelled texts that are encoded while a person waits, if they are not indexed
# A script answers faster than texts are indexed, and would otherwise spend its whole budget on the
# first few. It waits for this many more with each answer, which is slower than indexing for people.
_DOCS_PER_ANSWER = 40


class Current:
    """When `live`, people are waiting: indexing, refits and training go on in the background, and a
    snapshot has whatever is ready and says what it lacks. Otherwise each call waits for all that it
    needs, so that scripts give repeatable results. Nothing else knows the difference."""

    def __init__(self, store: Store, live: bool) -> None:
        self.store, self._live, self._seed = store, live, store.get("seed")
        self.log = Log(store, self._refit_soon)
        self.failures = Failures(store.file.parent / "cache", lambda: self.indexer.stopped())
        self.indexer: indexing.Indexer = indexing.Indexer(
            store, lambda: self.cache, self.failures, separate=live
        )
        self._texts: tuple[int, Corpus, FeatureCache] | None = None
        self._opening = threading.Lock()
        self.choosing = threading.Lock()  # sessions that chose at once would all want one text
        self._fits: dict[str, Latest[Fitted]] = {}
        self._students = {k: Latest(self._student_stamp, partial(self._train, k)) for k in STUDENTS}
        self._overview = Latest(self._student_stamp, self._survey)
        self._follower = threading.Thread(target=self._follow, name="following")
        if live:
            self.retry()
            self._follower.start()

    def _open(self) -> tuple[int, Corpus, FeatureCache]:
        revision = self.store.get("revision")  # raised when texts are added or the settings change
        with self._opening:
            if self._texts is None or self._texts[0] < revision:
                texts, of_row = rows.read_docs(self.store)
                cache = indexing.open_cache(self.store, texts)
                cache.check_open = self.indexer.check_open
                names = self.store.get("columns")

                def column(name: str) -> list[str]:
                    return as_column(rows.read_column(self.store, len(of_row), names.index(name)))

                self._texts = revision, Corpus(texts, of_row, cache.words, names, column), cache
            return self._texts

    @property
    def cache(self) -> FeatureCache:
        return self._open()[2]

    def snapshot(self) -> Snapshot:
        """What was said and the texts, with whatever features are in memory. It never waits."""
        state, (_, corpus, cache) = self.log.state(), self._open()
        if state.withdrawn != self.log.state().withdrawn:  # it speaks of texts that are gone
            return self.snapshot()
        return Snapshot(
            state=state, corpus=corpus, settings=cache.settings, seed=self._seed, pool=cache.loaded
        )

    def indexed(
        self, docs: int | None = None, progress: indexing.Progress | None = None
    ) -> Snapshot:
        """With at least that many docs in the pool, or all."""
        while True:
            self.indexer.wait(docs, progress)
            self.cache.pool(docs or 1)
            now = self.snapshot()
            if now.pool and (docs or not now.partial):  # unless texts were added just now
                return now

    def ready(self) -> Snapshot:
        """With all docs in the pool or, where people are waiting, those indexed so far."""
        return self.indexed(1 if self._live else None)

    def able(self, *conditions: Condition, whole: bool = False) -> Snapshot:
        """One that can match these conditions; with `whole`, in every text, however slowly."""
        if not any(map(matching.needs_models, conditions)):
            return self.snapshot()
        return self.indexed() if whole else self.ready()

    def fitted(self, recipe: str | None = None, fresh: bool = False) -> Fitted:
        """With a recipe's teacher. If people are waiting it may lag a little, unless `fresh`."""
        self.log.state().require_classes()
        self.indexer.wait(1)
        latest = self._fit(recipe)
        if self._live and not fresh:
            (last, _), now = latest.recent(_FIT_PATIENCE), self.snapshot()
            if last and last.suits(now):
                hurried = not now.corpus.has_words
                return replace(last, state=now.state, corpus=now.corpus, hurried=hurried)
        return latest.fresh()

    def for_query(self, recipe: str, answers: int, docs: int = 1) -> Fitted:
        """What a session chooses its next query from, after so many answers."""
        docs = max(docs, 1 if self._live else 1 + _DOCS_PER_ANSWER * answers)
        if docs > 1:
            self.indexed(docs)
        return self.fitted(recipe, fresh=docs > 1)

    def for_audit(self) -> Snapshot:
        """With the student's overview, unless people would have to wait for that."""
        return self.surveyed(wait=False) or self.snapshot()

    def trained(self, kind: str = "default") -> "Trained":
        """With a student that knows every answer so far."""
        if kind not in STUDENTS:
            raise unknown("student", kind, STUDENTS)
        self.log.state().require_classes()
        self.ready()
        trained, state = self._students[kind].fresh(), self.log.state()
        # Audit labels given since are no reason to train again, but must be counted.
        return replace(trained, state=state) if state.taught == trained.state.taught else trained

    def surveyed(self, wait: bool = True) -> "Trained | None":
        """With the default student and its overview. If people are waiting it may be stale or,
        without `wait`, None until there is one for today's classes and texts."""
        self.log.state().require_classes()
        if self._live:
            quick = self._overview.took < _STUDENT_PATIENCE
            (last, stale), now = self._overview.recent(quick * _STUDENT_PATIENCE), self.snapshot()
            if last and last.corpus is now.corpus and last.model.classes == now.state.classes.names:
                return replace(last, state=now.state, stale=stale)
            if not wait:
                return None
        self.ready()
        return replace(self._overview.fresh(), state=self.log.state())

    @property
    def learning(self) -> bool:
        """Whether the student that pages show is behind."""
        return self._live and len(self.log.state().classes) > 1 and self._overview.recent()[1]

    def retry(self) -> None:
        """Forget the failures of background jobs, and start what the first question needs."""
        for job in self.failures.all():
            self.failures.clear(job)
        self.indexer.start()
        self._refit_soon()

    def close(self) -> None:
        self.indexer.close()  # first, for the others may be waiting on it
        if self._live:
            self._follower.join()
        for latest in (self._overview, *self._fits.values()):
            latest.close()  # type: ignore[attr-defined]
        self.store.close()

    def _student_stamp(self) -> Hashable:
        """Changes whenever training could give another result."""
        revision, _, cache = self._open()
        return self.log.state().taught, revision, cache.pool_size()

    def _fit(self, recipe: str | None) -> Latest[Fitted]:
        def stamp() -> Hashable:  # skips and audits change what is left to ask
            return self._student_stamp(), self.log.state().last, len(self.cache.early)

        name = recipe or self.log.state().recipe
        if name not in self._fits:
            self._fits.setdefault(name, Latest(stamp, partial(self._refit, name, self._live)))
        return self._fits[name]

    def _refit_soon(self) -> None:
        if self._live and len(self.log.state().classes) > 1 and not self.indexer.stopped():
            self._fit(None).refresh()

    def _refit(self, recipe: str, hurried: bool = False) -> Fitted:
        """If `hurried`, labels on texts that nothing has encoded yet are left for the next time."""
        from interval.teaching.fitting import fit, gather

        if self._live:  # it takes two seconds, which pass anyway while the first texts are indexed
            import_module("hdbscan")
        now, cache = self.indexed(1), self.cache
        unindexed = [doc for doc in now.state.labels if doc >= len(now.pool or ())]
        left_out = set(unindexed[:-_NEWEST]) - cache.early.keys()
        if len(left_out) > 100 and not self._live:
            print(f"Waiting for {len(left_out):,} labelled texts to be read.", file=sys.stderr)
        with self.failures.watching("training"), one_core:
            topics = now.pool is not None and now.pool.topics is not None
            descriptions = cache.descriptions(now.state.described, topics)
            if self._live:  # another process indexes the texts, so this one can let a gigabyte go
                import_module("interval.features.prompts").load_prompter.cache_clear()
                load_topic_encoder.cache_clear()
            left_out = left_out if hurried else set()
            fitted = fit(now, recipe, gather(now, descriptions, left_out))
            return Fitted(**now.parts, fit=fitted, unlearned=len(left_out))

    def _train(self, kind: str) -> "Trained":
        from interval.teaching.training import Trained, kept, train

        def make(folder: Path) -> None:
            whole = self.fitted(fresh=True)
            if whole.unlearned:
                whole = self._refit(whole.state.recipe)
            train(whole, whole.fit, kind, folder, self.store.get("text_columns"))

        stamp, now = self._student_stamp(), self.indexed(1)
        assert now.pool
        with self.failures.watching("training"), one_core:
            model = kept(self.cache.folder.with_name("students"), kind, stamp, now.pool, make)
        return Trained(**now.parts, model=model)

    def _survey(self) -> "Trained":
        trained = self.trained()
        with one_core:
            return replace(trained, overview=trained.survey())

    def _follow(self) -> None:
        """Keep up with the log, whoever writes to it, so that no page has to ask."""
        seen, rested = None, 0.0
        while not self.indexer.stopped():
            time.sleep(_POLL_SECONDS)
            # A job that fails has recorded why, and is left until someone asks for its result.
            with suppress(Exception):
                if self.failures.all():
                    continue
                self.indexer.start()
                before, seen = seen, self._student_stamp()
                if len(self.log.state().classes) < 2 or not self.cache.indexed():
                    continue
                self.fitted(fresh=True).corpus.words  # noqa: B018  # ready for previews and search
                # Training waits for a pause, and rests in between, so as not to slow questions.
                if seen == before and time.monotonic() > rested and self.learning:
                    self._overview.fresh()
                    rested = time.monotonic() + min(3 * self._overview.took, _LONGEST_REST)
