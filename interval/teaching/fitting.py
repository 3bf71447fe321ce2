"""Fitting a recipe's teacher to what has been said."""

from collections.abc import Container

import numpy as np

from interval.features.pool import Pool
from interval.history.events import Skipped
from interval.selection.recipes import choose_recipe
from interval.selection.turn import Fit
from interval.teachers.evidence import Evidence, Judgement
from interval.teachers.policies import around_policies
from interval.teachers.programs import weighed
from interval.teaching.snapshot import Snapshot


def gather(now: Snapshot, descriptions: Pool, left_out: Container[int] = ()) -> Evidence:
    """All rules, and all labels but those of the docs `left_out`."""
    state, position = now.state, now.state.classes.position
    labels = [label for doc, label in state.labels.items() if doc not in left_out]
    labels.sort(key=lambda label: label.id)
    rules = list(filter(state.is_evidence, state.rules))
    matches = now.match_all([known.rule.condition for known in rules], teaching=True)
    judgements = []
    for known, docs in zip(rules, matches, strict=True):
        said = known.rule.condition, position(known.class_id), known.verdict
        judgements.append(Judgement(*said, docs, known.judged.offered is not None, known.binds))
    docs = np.array([label.doc for label in labels], np.int64)
    other, answers = state.classes.catch_all, state.classes.answers
    votes = [v for given in state.votes.values() for v in given if v.automatic]
    votes = [vote for vote in votes if vote.doc not in left_out]
    programmed = answers(vote.class_id for vote in votes).tolist()
    return Evidence(
        state.classes.names,
        descriptions,
        docs,
        answers(label.class_id for label in labels),
        judgements,
        now.seed,
        catch_all=None if other is None else position(other.id),
        examples=tuple(position(example.class_id) for example in state.examples),
        guesses=now.guesses(),
        programmed={vote.doc: own for vote, own in zip(votes, programmed, strict=True)},
        task=state.classes.task,
    )


def fit(now: Snapshot, name: str, said: Evidence) -> Fit:
    """A recipe's belief, and the groups that it would ask about."""
    assert now.pool
    recipe, state = choose_recipe(name, said.task), now.state
    by_people = np.array([doc in state.by_people for doc in said.docs.tolist()], bool)
    evidence = recipe.focus(now.pool, said)
    if recipe.doubting:
        evidence = around_policies(now.pool, weighed(now.pool, evidence, by_people))
    belief = recipe.teacher(now.pool, evidence)
    closed = now.closed(state.of_kind(Skipped), program=state.program_is_answering)
    groups = recipe.select(now.pool, evidence, belief, closed)
    return Fit(now.pool, evidence, belief, groups)
