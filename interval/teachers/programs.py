"""How far to trust the labels that a program gave, class by class.

A program is taken at its word until people's answers speak against it: on the same texts, or
through a teacher that has learned from them alone.
"""

from dataclasses import replace

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.teachers.evidence import Evidence
from interval.teachers.posterior import bayesian

_LEVELS = np.linspace(0, 1, 11)  # of trust: the rest of its labels are no better than chance


def weighed(pool: Pool, evidence: Evidence, by_people: np.ndarray) -> Evidence:
    """The evidence with its `trust`. `by_people` says which of its labels people gave."""
    if by_people.all() or not by_people.any():
        return evidence
    people, classes = evidence.with_labels(by_people), len(evidence.classes)
    docs, said = np.array(list(evidence.programmed.items())[-tuning.TEACHER_LABELS :]).T
    truth = bayesian(pool, replace(people, judgements=[])).probs(docs).copy()
    _, checked, given = np.intersect1d(docs, people.docs, return_indices=True)
    truth[checked] = evidence.task.targets(people.labels[given], classes)
    truth = (1 - tuning.SLIP) * truth + tuning.SLIP / classes
    # How much likelier than chance each label is, if it is right.
    support = truth[np.arange(len(docs)), said] / truth.mean(0)[said]
    likelihood = np.log(_LEVELS * support[:, None] + 1 - _LEVELS)
    by_class = evidence.task.targets(said, classes).T @ likelihood
    by_class[:, -1] += np.log(tuning.PROGRAM_IS_RIGHT / (1 - tuning.PROGRAM_IS_RIGHT) * 10)
    trust = _LEVELS[by_class.argmax(1)][evidence.labels[~by_people]]
    return replace(
        evidence, trust=dict(zip(evidence.docs[~by_people].tolist(), trust, strict=True))
    )
