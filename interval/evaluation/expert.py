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
from interval.task import Label, Tags, as_objects, names_in
from interval.teaching.queries import Query

Reply = dict[str, Label | Rule] | None
MOST_READ = 8  # rules in one query


class _Tally(Counter[str]):
    """How many of some `texts` have each class."""

    def __init__(self, labels: np.ndarray) -> None:
        super().__init__(name for label in labels for name in names_in(label))
        self.texts = len(labels)


def _merit(classes: _Tally, label: str) -> int:
    return classes[label] - 3 * (classes.texts - classes[label])


def check_noise(noise: object) -> None:
    if not (isinstance(noise, Real) and 0 <= float(noise) <= 1):
        raise IntervalError(f"The noise is {quote(noise)}. Give a share from 0 to 1.")


class SimulatedExpert:
    """Call it with a query, or pass it to `Session.run`.

    `gold` has each row's class or tags. A share `noise` of labels and verdicts is wrong. With
    `from_examples`, a rule is judged by the five matches shown and not by all of them.
    """

    def __init__(
        self,
        project: Project,
        gold: Sequence[Label | list[str]],
        recipe: str = "default",
        noise: float = 0.0,
        from_examples: bool = False,
        seed: int = 0,
    ) -> None:
        check_noise(noise)
        self.project, self.tagged = project, project.multi_label
        self.gold = as_objects([Tags(names_in(own)) if self.tagged else own for own in gold])
        self.graded = choose_recipe(recipe).graded
        self.noise, self.from_examples = noise, from_examples
        self._rng = np.random.default_rng([seed, 2])

    def __call__(self, query: Query) -> Reply:
        if query.kind == "group":
            return self._write(query.example_ids)
        slips = self._rng.random() < self.noise
        if query.rule:
            return self._judge(query, slips)
        if self.tagged:  # a slip is one tag too many or too few
            flipped = {str(self._rng.choice(self.project.classes))} if slips else set()
            return {"label": Tags(flipped ^ set(self.gold[query.text_id]))}
        label = str(self.gold[query.text_id])
        others = [name for name in self.project.classes if name != label]
        return {"label": str(self._rng.choice(others)) if slips else label}

    def _count(self, rule: Rule, query: Query) -> _Tally:
        """The classes of its matches, or of five of them."""
        rows = self.project.matches(rule)
        if self.from_examples:
            rows = (
                query.example_ids
                if rule == query.rule
                else self._rng.permutation(rows)[:5].tolist()
            )
        return _Tally(self.gold[rows])

    def _judge(self, query: Query, slips: bool) -> Reply:
        """Of the rules on offer that hold, she takes the one that is right most often; a wrong
        match cancels three right ones. A slip accepts what should be rejected, or the reverse."""
        assert query.rule
        counts = {r: self._count(r, query) for r in [query.rule, *query.alternatives][:MOST_READ]}
        holding = [r for r, n in counts.items() if n[r.label] >= tuning.USUALLY * n.texts > 0]
        rule = max(holding, key=lambda r: _merit(counts[r], r.label), default=query.rule)
        own = counts[rule]
        free = self.graded and not self.tagged  # a rule for tags is about the one on offer
        label = max([rule.label, *own], key=own.__getitem__) if free else rule.label
        precision = own[label] / max(1, own.texts)
        if (precision >= tuning.USUALLY) == slips:
            return {"verdict": "no"}
        always = self._rng.random() < 0.5 if slips else precision >= tuning.ALWAYS
        verdict = "always" if self.graded and always else "usually"
        other = {} if rule == query.rule else {"rule": rule}
        return {"verdict": verdict, "label": rule.label if slips else label, **other}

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
            label, right = (classes := _Tally(gold[docs])).most_common(1)[0]
            merit = (count, _merit(classes, label))
            usable = predicate.kind != "prompt" and predicate not in known
            if usable and right >= tuning.USUALLY * len(docs) and merit > best[0]:
                best = (merit, {"rule": Rule(predicate, label)})
        return best[1]
