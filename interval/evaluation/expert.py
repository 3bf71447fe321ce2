"""An expert who answers from gold labels. Only it and the scorer ever see them."""

from collections import Counter
from collections.abc import Sequence
from numbers import Real

import numpy as np

from interval import tuning
from interval.errors import IntervalError, quote
from interval.project import Project
from interval.rules import Rule
from interval.selection.catalogue import Catalogue
from interval.selection.recipes import choose_recipe
from interval.teaching.queries import Query

Reply = dict[str, str | Rule] | None


def check_noise(noise: object) -> None:
    if not (isinstance(noise, Real) and 0 <= float(noise) <= 1):
        raise IntervalError(f"The noise is {quote(noise)}. Give a share from 0 to 1.")


class SimulatedExpert:
    """Call it with a query, or pass it to `Session.run`.

    `gold` has each row's class. A share `noise` of labels and verdicts is wrong. With
    `from_examples`, a rule is judged by the five matches shown and not by all of them.
    """

    def __init__(
        self,
        project: Project,
        gold: Sequence[str],
        recipe: str = "default",
        noise: float = 0.0,
        from_examples: bool = False,
        seed: int = 0,
    ) -> None:
        check_noise(noise)
        self.project, self.gold = project, np.array(gold, object)
        self.graded = choose_recipe(recipe).graded
        self.noise, self.from_examples = noise, from_examples
        self._rng = np.random.default_rng([seed, 2])

    def __call__(self, query: Query) -> Reply:
        if query.kind == "group":
            return self._write(query.example_ids)
        slips = self._rng.random() < self.noise
        if query.rule:
            return self._judge(query.rule, query.example_ids, slips)
        label = str(self.gold[query.text_id])
        others = [name for name in self.project.classes if name != label]
        return {"label": str(self._rng.choice(others)) if slips else label}

    def _judge(self, rule: Rule, shown: list[int], slips: bool) -> Reply:
        """A slip accepts what should be rejected, or the reverse."""
        rows = shown if self.from_examples else self.project.matches(rule)
        counts = Counter(self.gold[rows].tolist())
        label = max([rule.label, *counts], key=counts.__getitem__) if self.graded else rule.label
        precision = counts[label] / max(1, len(rows))
        if (precision >= tuning.USUALLY) == slips:
            return {"verdict": "no"}
        verdict = "always" if self.graded and precision >= tuning.ALWAYS else "usually"
        return {"verdict": verdict, "label": rule.label if slips else label}

    def _write(self, rows: list[int]) -> Reply:
        """Among the phrases and entities that are usually right, the one in most of these texts."""
        now = self.project.current.indexed()
        pool, texts = now.pool, now.corpus
        assert pool
        catalogue = Catalogue.of(pool)
        shared = Counter(np.hstack([catalogue.holding(pool, texts.doc(row)) for row in rows]))
        gold, known = (
            self.gold[texts.first_row],
            {k.rule.condition for k in self.project.rules.known},
        )
        best: tuple[tuple[int, float], Reply] = ((0, 0.0), None)
        for part, count in shared.items():
            predicate, docs = catalogue.predicate(part), catalogue.matches[[part]].indices
            label, right = Counter(gold[docs].tolist()).most_common(1)[0]
            merit = (count, right - 3.0 * (len(docs) - right))
            usable = predicate.kind != "prompt" and predicate not in known
            if usable and right >= tuning.USUALLY * len(docs) and merit > best[0]:
                best = (merit, {"rule": Rule(predicate, label)})
        return best[1]
