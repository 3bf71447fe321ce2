"""The one owner of "is this current?": it gives out snapshots, and keeps derived work in step."""

import math
import sys
import threading
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from interval import tuning
from interval.corpus.stored import StoredCorpus
from interval.errors import unknown
from interval.features import large
from interval.features.cache import FeatureCache
from interval.history.log import Log
from interval.rules import Condition, matching
from interval.rules.language import uses
from interval.rules.scope import slow_families
from interval.store import Store
from interval.teaching import indexing
from interval.teaching.jobs import Failures, Latest, one_core
from interval.teaching.snapshot import Fitted, Snapshot

if TYPE_CHECKING:  # it loads SciPy, which `status` and `label` have no use for
    from interval.teaching.training import Trained

STUDENTS = ("default", "tiny", "finetune")
_FIT_PATIENCE, _STUDENT_PATIENCE = 0.03, 0.1  # seconds that a person waits before the last is used
_POLL_SECONDS, _QUESTION_SECONDS, _LONGEST_REST = 0.25, 0.08, 10
_NEWEST = 8  # labelled texts that are encoded while a person waits, if they are not indexed
# A script answers faster than texts are indexed, and would otherwise spend its whole budget on the
# first few. It waits for this many more with each answer, which is slower than indexing for people.
_DOCS_PER_ANSWER = 40
_TRAINED_A_SECOND = 5_000  # docs, roughly


class Current:
    """When `live`, people are waiting: indexing, refits and training go on in the background, and a
    snapshot has whatever is ready and says what it lacks. Otherwise each call waits for all that it
    needs, so that scripts give repeatable results. Nothing else knows the difference."""

    def __init__(self, store: Store, live: bool) -> None:
        self.store, self._live, self._seed = store, live, store.get("seed")
        self.log = Log(store, self._refit_soon)
        self.failures = Failures(store.file.parent / "cache", lambda: self.indexer.stopped())
        self.indexer: indexing.Indexer = indexing.Indexer(
            store, lambda: self.cache, self.failures, live
        )
        self._texts: tuple[int, StoredCorpus, FeatureCache] | None = None
        self._opening, self._surveyed_at = threading.Lock(), -math.inf
        self.choosing = threading.Lock()  # sessions that chose at once would all want one text
        self._fits: dict[str, Latest[Fitted]] = {}
        self._students = {k: Latest(self._student_stamp, partial(self._train, k)) for k in STUDENTS}
        self._overview = Latest(self._student_stamp, self._survey)
        self._follower = threading.Thread(target=self._follow, name="following")
        if live:
            self.retry()
            self._follower.start()

    def _open(self) -> tuple[int, StoredCorpus, FeatureCache]:
        revision = self.store.get("revision")  # raised when texts are added or the settings change
        with self._opening:
            if self._texts is None or self._texts[0] < revision:
                corpus, cache = indexing.open_texts(self.store)
                cache.check_open = self.indexer.check_open
                self._texts = revision, corpus, cache
            return self._texts

    @property
    def cache(self) -> FeatureCache:
        return self._open()[2]

    def snapshot(self) -> Snapshot:
        """What was said and the texts, with whatever features are in memory. It never waits."""
        state, (_, corpus, cache) = self.log.state(), self._open()
        if state.withdrawn != self.log.state().withdrawn:  # it speaks of texts that are gone
            return self.snapshot()
        features: Any = {"settings": cache.settings, "pool": cache.loaded, "details": cache.details}
        return Snapshot(state=state, corpus=corpus, seed=self._seed, **features)

    def indexed(
        self, docs: int | None = None, progress: indexing.Progress | None = None
    ) -> Snapshot:
        """With at least that many docs in the pool, or all that it is to have."""
        while True:
            self.indexer.wait(docs, progress, announce=docs in (None, tuning.NEEDED_TEXTS))
            self.cache.pool(docs or len(self.cache.texts))
            now = self.snapshot()
            if now.pool and (docs or not now.partial):  # unless texts were added just now
                return now

    def ready(self, whole: bool = False, progress: indexing.Progress | None = None) -> Snapshot:
        """With as many docs in the pool as a student needs, or the `whole` of it. Where people are
        waiting, with those indexed so far."""
        return self.indexed(1 if self._live else None if whole else tuning.NEEDED_TEXTS, progress)

    def able(self, *conditions: Condition, whole: bool = False) -> Snapshot:
        """One that can match these conditions in a sample, or in every text if `whole`. People are
        not kept waiting for that: it is computed meanwhile, for a later snapshot."""
        if not any(map(matching.needs_models, conditions)):
            return self.snapshot()
        if whole and not self._live:
            return self.exact(*conditions)
        self.ready()
        cache = self.cache
        for family in slow_families(*conditions) & cache.families.keys():
            if whole:
                self.indexer.asked |= {family}
                self.indexer.start()
            if whole or not cache.families[family].taught:
                cache.detail(
                    family, max(cache.computed(family), 1) if self._live else tuning.SAMPLE
                )
        return self.snapshot()

    def exact(self, *conditions: Condition, progress: indexing.Progress | None = None) -> Snapshot:
        """One that can match these conditions in every text, however long that takes."""
        by_likeness = any(uses(condition, "like") for condition in conditions)
        now = self.indexed(None, progress) if by_likeness else self.snapshot()
        families = slow_families(*conditions) & self.cache.families.keys()
        details = {f: indexing.in_every_text(f, now.corpus, self.cache, progress) for f in families}
        return replace(now, details={**now.details, **details})

    def fitted(self, recipe: str | None = None, fresh: bool = False) -> Fitted:
        """With a recipe's teacher. If people are waiting it may lag a little, unless `fresh`."""
        self.log.state().require_classes()
        if not self._live:
            self.indexer.wait(1, announce=False)
        latest = self._fit(recipe)
        if self._live and not fresh:
            (last, _), now = latest.recent(_FIT_PATIENCE), self.snapshot()
            if last and last.suits(now):
                if last.state.last != now.state.last:
                    latest.refresh(_QUESTION_SECONDS)
                hurried = not now.corpus.has_words
                return replace(
                    last, state=now.state, corpus=now.corpus, details=now.details, hurried=hurried
                )
        return latest.fresh()

    def whole_fit(self) -> Fitted:
        """One that knows every answer, even about texts that had to be encoded for that."""
        fitted = self.fitted(fresh=True)
        return self._refit(fitted.state.recipe) if fitted.unlearned else fitted

    def for_query(self, recipe: str, answers: int, docs: int = 1) -> Fitted:
        """What a session chooses its next query from, after so many answers."""
        docs = max(docs, 1 if self._live else 1 + _DOCS_PER_ANSWER * answers)
        if docs > 1:
            self.indexed(docs)
        return self.fitted(recipe, fresh=docs > 1)

    def for_audit(self) -> Snapshot:
        """With the student's overview, unless people would have to wait for that."""
        return self.surveyed(wait=False, whole=False) or self.snapshot()

    def trained(self, kind: str = "default") -> "Trained":
        """With a student that knows every answer so far."""
        if kind not in STUDENTS:
            raise unknown("student", kind, STUDENTS)
        self.log.state().require_classes()
        self.ready()
        trained, state = self._students[kind].fresh(), self.log.state()
        # Audit labels given since are no reason to train again, but must be counted.
        return replace(trained, state=state) if state.taught == trained.state.taught else trained

    def surveyed(self, wait: bool = True, whole: bool = True) -> "Trained | None":
        """With the default student and its overview. If people are waiting it may be stale or,
        without `wait`, None until there is one for today's classes and texts."""
        self.log.state().require_classes()
        if self._live:
            self._surveyed_at = time.monotonic()
            (last, stale), now = self._overview.recent(_STUDENT_PATIENCE), self.snapshot()
            if last and last.corpus is now.corpus and last.model.classes == now.state.classes.names:
                return replace(last, state=now.state, stale=stale)
            if not wait:
                return None
        self.ready(whole)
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
            latest = self._fit(None)  # a fit that would come too late must not slow the question
            latest.refresh(_QUESTION_SECONDS * (latest.took >= 2 * _FIT_PATIENCE))

    def _refit(self, recipe: str, hurried: bool = False) -> Fitted:
        """If `hurried`, labels on texts that nothing has encoded yet are left for the next time."""
        from interval.teaching.fitting import fit, gather

        cache = self.cache
        if hurried and not cache.indexed():
            now = replace(self.snapshot(), pool=cache.bare_pool())
        else:
            now = self.indexed(1)
            assert now.pool
            used = (
                known.rule.condition for known in now.state.rules if now.state.is_evidence(known)
            )
            for family in slow_families(*used) & cache.families.keys() - now.pool.blocks.keys():
                cache.detail(family, min(len(now.pool), tuning.SAMPLE))
            now = replace(now, details=cache.details)
        assert now.pool
        unindexed = [doc for doc in now.state.labels if doc >= len(now.pool or ())]
        left_out = set(unindexed[:-_NEWEST]) - cache.early.keys()
        if len(left_out) > 100 and not self._live:
            print(f"Waiting for {len(left_out):,} labelled texts to be read.", file=sys.stderr)
        with self.failures.watching("training"), one_core:
            descriptions = cache.descriptions(now.state.described, now.pool)
            if self._live:  # another process indexes the texts
                large.release()
            left_out = left_out if hurried else set()
            fitted = fit(now, recipe, gather(now, descriptions, left_out))
            return Fitted(**now.parts, fit=fitted, unlearned=len(left_out))

    def _train(self, kind: str) -> "Trained":
        from interval.teaching.baseline import baseline
        from interval.teaching.training import Trained, kept, train

        def make(folder: Path) -> None:
            whole = self.whole_fit()
            train(whole, whole.fit, kind, folder, self.store.get("text_columns"))

        stamp, now = self._student_stamp(), self.indexed(1)
        assert now.pool
        with self.failures.watching("training"), one_core:
            model = kept(self.cache.folder.with_name("students"), kind, stamp, now.pool, make)
        model.find_baseline = partial(baseline, trained := Trained(**now.parts, model=model))
        return trained

    def _survey(self) -> "Trained":
        trained = self.trained()
        with one_core:
            return replace(trained, overview=trained.survey())

    def _follow(self) -> None:
        """Keep up with the log, whoever writes to it, so that no page has to ask."""
        seen, rested, changed = None, 0.0, 0.0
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
                if seen != before:
                    changed = time.monotonic()
                    continue
                self.fitted(fresh=True).corpus.read_words()
                # Training waits for a pause, and rests in between, so as not to slow questions.
                # The pause is longer while no page is showing the student.
                shown = time.monotonic() - self._surveyed_at < _LONGEST_REST
                cost = self._overview.took or self.cache.pool_size() / _TRAINED_A_SECOND
                paused = changed + min(cost, 2) * (1 if shown else 7)
                if time.monotonic() > max(rested, paused) and self.learning:
                    self._overview.fresh()
                    rested = time.monotonic() + min(3 * self._overview.took, _LONGEST_REST)
