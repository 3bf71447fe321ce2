"""The engine of one open project."""

import threading
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from interval.engine.indexing import Indexer, Progress
from interval.engine.jobs import Failures, Latest, one_core
from interval.engine.library import Library
from interval.engine.state import State
from interval.errors import Conflict, NotFound, quote
from interval.features.pool import Corpus, Pool
from interval.features.prompts import load_prompter
from interval.learning.evidence import Evidence, Judgement
from interval.rules import Condition, Rule, matching, parse_condition
from interval.selection.turn import Fit
from interval.store import FILE, Entry, Store, log

PATIENCE = 0.03  # seconds that a person may wait for a refit before the last one is used instead


class Engine:
    """When `live`, people are waiting: work is done in the background, and whatever is ready is
    used. Otherwise each call waits for what it needs, so that scripts give repeatable results."""

    def __init__(self, folder: Path, live: bool = False) -> None:
        if not (folder / FILE).is_file():
            raise NotFound(
                f"There is no project in {quote(str(folder))}. Check the path, or create one "
                "with 'interval new'."
            )
        self.folder, self.live = folder.resolve(), live
        self.store = Store(self.folder / FILE)
        self.seed: int = self.store.get("seed")
        self.failures = Failures(self.folder / "cache")
        self.indexer = Indexer(self.store, self.library, self.failures, separate=live)
        self._state = State()
        self._library: Library | None = None
        self._fits: dict[str, Latest[tuple[State, Fit]]] = {}
        self._syncing, self._opening = threading.Lock(), threading.Lock()

    def state(self) -> State:
        """The log as it stands, with what other threads and processes have added."""
        with self._syncing:
            if entries := log.since(self.store, self._state.last.id):
                self._state = self._state.after(entries)
            return self._state

    @contextmanager
    def writing(self) -> Iterator[tuple[State, list[Entry]]]:
        """The current state, which nobody else can change meanwhile, and a list to put new entries
        in. They are appended at the end, so `state` never sees any that might be rolled back."""
        entries: list[Entry] = []
        with self.store.writing():
            yield self.state(), entries
            log.append(self.store, entries)
        if entries and self.live:
            for fit in list(self._fits.values()):
                fit.refresh()

    def library(self) -> Library:
        revision = self.store.get("revision")
        with self._opening:
            if self._library is None or self._library.revision < revision:
                self._library = Library(self.store, revision)
            return self._library

    def pool(self, docs: int | None = 1, progress: Progress | None = None) -> Pool:
        """The features of at least that many docs, or of all, waiting for them if need be."""
        self.indexer.wait(docs, progress)
        library = self.library()
        return library.pool(docs or len(library))

    def recent_pool(self) -> Pool:
        """The pool in memory, without waiting for a larger one to load."""
        return self.library().loaded or self.pool()

    def condition(self, given: str | Rule | Condition) -> Condition:
        """A condition that this project can match."""
        condition = parse_condition(given)
        matching.check(condition, self.library().settings, self.state().function_votes)
        return condition

    def match(self, condition: Condition, whole: bool = True) -> tuple[np.ndarray, Corpus]:
        """The matching docs, and the docs among which they were sought: all, if `whole`."""
        library = self.library()
        corpus: Corpus
        if not matching.needs_models(condition) and not (
            library.complete or (self.live and not whole)
        ):
            corpus = library.corpus
        else:
            corpus = self.pool(None) if whole else self.recent_pool()
        return matching.match(condition, corpus, self.state().function_votes), corpus

    def stamp(self) -> Hashable:
        """Changes whenever a refit could give another result."""
        library, last = self.library(), self.state().last
        return last.id, last.at, library.revision, library.next_size()

    def require_classes(self) -> State:
        state = self.state()
        if len(state.classes) < 2:
            raise Conflict(
                f"The project has {len(state.classes)} of the two classes that it needs at least. "
                "Add classes in the web form, or with 'interval classes add'."
            )
        return state

    def fit(self, recipe: str | None = None, fresh: bool = False) -> tuple[State, Fit]:
        """A recipe's teacher, and the state that it was fitted on. That may lag a little when
        `live`, but always has today's classes in today's positions."""
        state = self.require_classes()
        self.indexer.wait(1)
        latest = self._latest(recipe or state.recipe)
        if self.live and not fresh:
            fitted, fit = latest.recent(PATIENCE)
            same_settings = fit.pool.settings == self.library().settings
            if same_settings and fitted.classes.by_id.keys() == state.classes.by_id.keys():
                return fitted, fit
        return latest.fresh()

    def _latest(self, recipe: str) -> Latest[tuple[State, Fit]]:
        if recipe not in self._fits:
            self._fits.setdefault(recipe, Latest(self.stamp, partial(self._refit, recipe)))
        return self._fits[recipe]

    def warm_up(self) -> None:
        """Start on what the first question needs, without waiting for it."""
        self.indexer.start()
        if len(self.state().classes) >= 2:
            self._latest(self.state().recipe).refresh()

    def _refit(self, name: str) -> tuple[State, Fit]:
        from interval.selection.recipes import choose_recipe

        if self.live:  # it takes two seconds, which pass anyway while the first texts are indexed
            import_module("hdbscan")
        recipe, pool = choose_recipe(name), self.pool()
        with self.failures.watching("training"), one_core:
            state = self.state()
            evidence = self._evidence(state, pool)
            belief = recipe.teacher(pool, evidence)
            groups = recipe.select(
                pool, evidence, belief, self.closed(state, state.of_kind("skip"))
            )
        return state, Fit(pool, evidence, belief, groups)

    def closed(self, state: State, skips: Iterable[Entry]) -> frozenset[int]:
        """The docs that need no asking about."""
        skipped = (entry.doc for entry in skips if entry.doc is not None)
        return self.library().docs.empty.union(state.labels, state.audited, skipped)

    def _evidence(self, state: State, pool: Pool) -> Evidence:
        classes = state.classes
        labels = sorted(
            (e for doc, e in state.labels.items() if doc < len(pool)), key=lambda e: e.id
        )
        # "Not mostly this class" says nothing about a class that has since grown by a merge.
        grown = set(classes.merged.values())
        rules = [
            known
            for known in state.rules
            if known.enabled
            and not (
                known.verdict == "no"
                and known.class_id in grown
                and known.entry.id < classes.merged_at
            )
        ]
        matches = matching.match_all([k.rule.condition for k in rules], pool, state.function_votes)
        judgements = [
            Judgement(
                known.rule.condition,
                classes.position(known.class_id),
                known.verdict,
                docs,
                None
                if (o := (known.entry.extra or {}).get("offered")) is None
                else classes.position(o),
            )
            for known, docs in zip(rules, matches, strict=True)
        ]
        descriptions = self.library().descriptions(classes)
        if self.live:  # another process indexes the texts, so this one can let 700 MB go
            load_prompter.cache_clear()
        return Evidence(
            classes.names,
            descriptions,
            np.array([entry.doc for entry in labels], np.int64),
            np.array([classes.position(entry.class_id) for entry in labels], np.int64),
            judgements,
            self.seed,
        )

    def close(self) -> None:
        self.indexer.close()
        for fit in self._fits.values():
            fit.close()
        self.store.close()
