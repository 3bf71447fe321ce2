"""The order of questions that recipes share: a text, then rules mined around it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.selection.turn import AskRule, AskText, Fit, Group, Proposal, Turn
from interval.teachers.working import WorkingSet

# Finds a rule for a doc and its answer. Given the doc that would be asked about instead,
# it may judge that no rule is worth as much.
Miner = Callable[[Fit, Turn, int, Any, int | None], AskRule | None]

_ANCHORS = 60  # texts tried for a rule in one turn, which bounds the wait


def open_docs(pool: Pool, closed: frozenset[int], working: WorkingSet | None = None) -> np.ndarray:
    """The docs of the working set, or the sample, that may be asked about. Once there are none, as
    many of the rest."""
    free = np.ones(len(pool), bool)
    shut = np.fromiter(closed, int, len(closed))
    free[shut[shut < len(pool)]] = False
    docs = (working or WorkingSet(pool)).docs
    return docs[free[docs]] if free[docs].any() else np.flatnonzero(free)[: tuning.SAMPLE]


def in_working_set(turn: Turn, working: WorkingSet) -> Turn:
    """With places in the working set for its docs, which is how rules are compared."""
    return replace(
        turn,
        covered=list(map(working.within, turn.covered)),
        accepted=[(label, working.within(docs)) for label, docs in turn.accepted],
        decided=working.within(turn.decided),
    )


def next_group(fit: Fit, turn: Turn) -> Group | None:
    """The best group whose first text is open, or else what is left of one, or any open text."""
    for group in sorted(fit.groups, key=lambda group: group[0] in turn.closed):
        if left := tuple(doc for doc in group if doc not in turn.closed):
            return left
    return tuple(open_docs(fit.pool, turn.closed)[:1].tolist()) or None


def _anchors(fit: Fit, turn: Turn) -> Iterator[tuple[int, Any]]:
    """Docs to mine around when no text may be asked: labelled ones, ones in doubt, then any."""
    known = dict(zip(fit.evidence.docs.tolist(), fit.evidence.labels.tolist(), strict=True))
    known |= [turn.anchor] if turn.anchor else []
    spare = (turn.rules_asked * _ANCHORS + np.arange(_ANCHORS)) % len(fit.pool)
    docs = [*list(known)[:-4:-1], *(group[0] for group in fit.groups), *spare.tolist()]
    docs = [doc for doc in dict.fromkeys(docs) if doc < len(fit.pool)]
    guesses = fit.evidence.task.decision(fit.belief.probs(np.array(docs)))[0].tolist()
    return ((doc, known.get(doc, guess)) for doc, guess in zip(docs, guesses, strict=True))


def text_or_rule(fit: Fit, turn: Turn, mine: Miner, beta: int) -> Proposal | None:
    """Up to `beta` rules after each text. A session that names its own number gets that many."""
    group = next_group(fit, turn) if turn.may_ask_text else None
    if not group:
        anchors = _anchors(fit, turn) if turn.may_ask_rule else ()
        return next(filter(None, (mine(fit, turn, *anchor, None) for anchor in anchors)), None)
    beta, instead = (beta, group[0]) if turn.beta is None else (turn.beta, None)
    due = turn.may_ask_rule and turn.rules_on_anchor < beta
    if due and turn.anchor and turn.anchor[0] < len(fit.pool):
        return mine(fit, turn, *turn.anchor, instead) or AskText(group)
    return AskText(group)
