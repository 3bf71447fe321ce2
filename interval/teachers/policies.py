"""Learning around policies.

An accepted rule either says what its texts are about, or is a policy: "whatever mentions Chase goes
to the partners' desk". The first kind is good evidence about similar texts. A policy is none, and
nor are the labels that follow it, so a teacher that learned from them would drag similar texts
along. The two are told apart by what the other answers make of the rule's matches.

A policy that binds is left out, with its labels. Any other starts with a weight of its own that is
enough to make it hold, so that nothing else has to move.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from interval import tuning
from interval.features.pool import Pool
from interval.teachers.evidence import Evidence, Judgement
from interval.teachers.posterior import bayesian


def _without(evidence: Evidence, rules: list[Judgement]) -> Evidence:
    kept = np.ones(len(evidence.docs), bool)
    for rule in rules:
        kept &= ~(np.isin(evidence.docs, rule.docs) & (evidence.labels == rule.label))
    gone = set(rules)
    others = [rule for rule in evidence.judgements if rule not in gone]
    return replace(evidence.with_labels(kept), judgements=others)


def lift(chance: np.ndarray, share: float = tuning.POLICY_HOLDS, way: int = 1) -> float:
    """What it takes to raise, or else to lower, texts with these chances of a class to a share."""
    lifts = np.arange(0, 12, 0.25) * way
    shares = expit(logit(chance.clip(1e-4, 1 - 1e-4))[:, None] + lifts).mean(0)
    return float(lifts[np.abs(shares - share).argmin()])


def around_policies(pool: Pool, evidence: Evidence) -> Evidence:
    """The evidence that a teacher should learn from."""
    graded = [j for j in evidence.judgements if j.verdict in ("always", "usually") and len(j.docs)]
    if not graded:
        return evidence
    belief = bayesian(pool, _without(evidence, graded), tuning.POLICY_ROUNDS)
    policies = {}
    for rule in graded:
        sampled = rule.docs[: max(rule.docs.searchsorted(tuning.SAMPLE), tuning.LEAST_MATCHES)]
        chance = belief.probs(sampled)[:, rule.label]
        broad = len(rule.docs) >= tuning.BROAD * len(pool)
        if chance.mean() < (tuning.POLICY_SHARE if rule.binds else tuning.GUIDING_SHARE * broad):
            policies[rule] = replace(rule, lift=lift(chance) * belief.scale)
    evidence = _without(evidence, [rule for rule in policies if rule.binds])
    judgements = [policies.get(rule, rule) for rule in evidence.judgements]
    return replace(evidence, judgements=judgements, policies=len(policies))
