"""What a surprising label suggests: that some phrase decides the class, whatever the text is about.

Each phrase and class has a few hypotheses: the phrase raises the class's log odds in the texts that
have it by nothing, a little, a lot or beyond all doubt, which is a policy. The labels weigh them. A
label that the teacher foresaw supports none, and one that it thought unlikely supports the strong
ones. A question is worth the share of all texts that its answer is expected to put right.

Axes: n texts of the working set, l labelled texts, r phrases, h hypotheses, k classes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from interval import tuning
from interval.selection.catalogue import Catalogue
from interval.selection.turn import Fit, Turn
from interval.task import softmax
from interval.teachers.posterior import Posterior


@dataclass(frozen=True, eq=False)
class Surprise:
    fit: Fit
    turn: Turn

    @property
    def belief(self) -> Posterior:
        assert isinstance(self.fit.belief, Posterior)
        return self.fit.belief

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.of(self.fit.pool, self.belief.working)

    @cached_property
    def _free_n(self) -> np.ndarray:
        """Which texts no rule has decided, so that they can still be put right."""
        return ~np.isin(np.arange(len(self.belief.working_probs)), self.turn.decided)

    @cached_property
    def _weight_k(self) -> np.ndarray:
        """What a text of each class counts for. Macro-F1 makes more of a mistake in a rare one."""
        shares = self.belief.shares
        weights = 1 / (shares + 0.1 / len(shares))
        return weights / (weights @ shares)

    @cached_property
    def label_worth(self) -> float:
        """The share of all texts that one more label is expected to put right."""
        probs, labels = self.belief.working_probs, self.fit.evidence.labels
        # A rare class that has just turned up is mostly missed, and the teacher does not know it.
        rare_k = self.belief.shares * probs.shape[1] < tuning.RARE
        recent_k = np.isin(np.arange(len(rare_k)), labels[-tuning.RECENT :])
        missed = np.mean(
            rare_k * recent_k / (np.bincount(labels, minlength=len(rare_k)) + 2) ** 1.5
        )
        wrong = np.mean((1 - probs.max(1)) * self._weight_k[probs.argmax(1)]) + tuning.SLIP
        return float(
            tuning.LABEL_WORTH * wrong * (1 + tuning.EARLY_LABELS / (len(labels) + 1)) + missed
        )

    @cached_property
    def _prior_h(self) -> np.ndarray:
        """For one word and one class, leaving out the hypothesis that the word does nothing."""
        evidence, catalogue = self.fit.evidence, self.catalogue
        sizes = catalogue.sizes[list(catalogue.common_words.values())]
        common = (sizes >= tuning.BROAD * len(self._free_n)).sum()
        # A task has few policies however many words it has, but one makes more likely.
        policy = (
            tuning.POLICIES * (1 + min(evidence.policies, 2)) / max(common, tuning.FEWEST_WORDS)
        )
        return np.array([*tuning.BOOST_CHANCES, policy]) / len(evidence.classes)

    def _log_chance(self, chance: np.ndarray) -> np.ndarray:
        """Of a label, which may be a slip."""
        return np.log((1 - tuning.SLIP) * chance + tuning.SLIP / len(self.fit.evidence.classes))

    def _hypotheses(
        self, rows: np.ndarray, doc: int, label: int, factor_h: np.ndarray
    ) -> np.ndarray:
        """Phrases × hypotheses: the chance of each, given the labels of the texts with the phrase.
        The fit may not know yet that `doc` has `label`."""
        docs, labels, probs = self.belief.foreseen
        own = probs[docs == doc] if doc in docs else self.belief.probs(np.array([doc]))
        places = self.belief.working.places(docs)
        others = (docs != doc) & (places >= 0)
        probs_l_k, labels_l = np.vstack([own, probs[others]]), np.append(label, labels[others])
        holds_r_l = np.insert(self.catalogue.matches[rows][:, places[others]].toarray(), 0, True, 1)
        given_l_h = probs_l_k[np.arange(len(labels_l)), labels_l, None]
        given_l_h = given_l_h * factor_h ** (labels_l == label)[:, None]
        given_l_h /= 1 + probs_l_k[:, [label]] * (factor_h - 1)
        single_r = self.catalogue.lengths[rows, None] == 1
        prior_r_h = self._prior_h * np.where(single_r, 1, tuning.LONG_PHRASE)
        prior_r_h = np.insert(prior_r_h, 0, 1 - prior_r_h.sum(1), 1)
        return softmax(np.log(prior_r_h) + holds_r_l @ self._log_chance(given_l_h))

    def of_phrases(self, rows: np.ndarray, doc: int, label: int) -> tuple[np.ndarray, np.ndarray]:
        """For catalogue rows that hold for a labelled doc: the worth of each as a rule for its
        class, and the harm expected from its being accepted by mistake."""
        factor_h, probs = np.exp([0, *tuning.BOOSTS]), self.belief.working_probs
        covers_r_n, free_n = self.catalogue.matches[rows].astype(np.float32), self._free_n[:, None]
        now_n, best_n = probs[:, [label]].clip(1e-4, 1), probs.max(1, keepdims=True)
        total_n_h = 1 + now_n * (factor_h - 1)
        share_r_h = covers_r_n @ (now_n * factor_h / total_n_h) / self.catalogue.sizes[rows, None]
        margin_r_h = (logit(share_r_h.clip(0.01, 0.99)) - logit(tuning.USUALLY)) / tuning.VAGUENESS
        accepted_r_h = self._hypotheses(rows, doc, label, factor_h) * expit(margin_r_h)
        mended_n_h = (
            np.maximum(now_n * factor_h - best_n, 0) / total_n_h * (now_n < best_n) * free_n
        )
        mended_r = (accepted_r_h * (covers_r_n @ mended_n_h)).sum(1) * self._weight_k[label]
        spoiled_r = (1 - accepted_r_h.sum(1)) * (covers_r_n @ ((1 - now_n) * free_n))[:, 0]
        return mended_r / len(probs), tuning.VERDICT_SLIP * spoiled_r / len(probs)

    def of_texts(self) -> np.ndarray:
        """The worth of each text's label as a test of whether its words are policies. It is high
        for common words that no label has tested yet, and far higher after a lone surprise."""
        words, evidence = self.catalogue.common_words, self.fit.evidence
        covers_r_n = self.catalogue.matches[list(words.values())].astype(np.float32)
        places = self.belief.working.places(self.belief.foreseen.docs)
        places, labels, probs = (part[places >= 0] for part in (places, *self.belief.foreseen[1:]))
        if_policy_l_k = self._log_chance(evidence.task.targets(labels, len(evidence.classes)))
        if_none_l = self._log_chance(probs[np.arange(len(places)), labels, None])
        odds_r_k = logit(self._prior_h[-1]) + covers_r_n[:, places] @ (if_policy_l_k - if_none_l)
        chance_r_k, place = (
            expit(odds_r_k, dtype=np.float32),
            {key: at for at, key in enumerate(words)},
        )
        for key, label in [*self.turn.passed, *((key, slice(None)) for key in self.turn.offered)]:
            if key in place:  # the expert has been asked
                chance_r_k[place[key], label] = 0
        otherwise_n_k = (1 - self.belief.working_probs) * self._free_n[:, None]
        stakes_r_k = chance_r_k * (covers_r_n @ otherwise_n_k) / len(self._free_n)
        return np.einsum("nk,nk->n", covers_r_n.T @ stakes_r_k, otherwise_n_k)
