"""Made-up pools whose truth is known, for testing teachers and selectors without any model."""

from dataclasses import replace

import numpy as np

from interval.corpus.bag import Bag
from interval.features.families import Block
from interval.features.hub import ModelRef
from interval.features.pool import Pool
from interval.features.settings import Settings
from interval.features.templates import Template
from interval.rules import Predicate, parse_condition
from interval.rules.matching import match
from interval.selection.turn import AskRule, Fit, Turn
from interval.teachers.evidence import Evidence, Judgement
from interval.text.words import words
from interval.vectors import unit

WIDTH = 24
SETTINGS = Settings("en", ModelRef("none"), None, None, {"topic": Template("", "")})


def word(stem, number):
    """A word of letters alone: word("key", 12) is "keybc"."""
    return stem + "".join(chr(ord("a") + int(digit)) for digit in str(number))


def pool_of(texts, embedding, prompts=None):
    split = Bag.of_names(map(words, texts))
    tags = Bag.of_names([["entity:MONEY"] * ("$" in text) for text in texts])
    blocks = {
        "words": Block(split),
        "embedding": Block(Bag(split.ids, split.offsets), unit(np.asarray(embedding)).astype("f2")),
        "tags": Block(replace(tags, spans=np.zeros((len(tags.ids), 2), np.int32))),
    }
    return Pool(
        texts,
        SETTINGS,
        blocks | ({"prompt:topic": Block(Bag.of_names(prompts))} if prompts else {}),
    )


class World:
    """Texts of class c lie around a centre `apart` from the origin, and a share `marked` of them
    hold the word `word("key", c)`. The other words are noise. Class 0 often mentions money."""

    def __init__(self, size=400, shares=(0.5, 0.5), apart=3.0, marked=0.3, described=False):
        rng, classes = np.random.default_rng(0), len(shares)
        self.gold = rng.choice(classes, size, p=shares)
        self.docs, self.names = np.arange(size), [f"class {c}" for c in range(classes)]
        centres = apart * unit(rng.standard_normal((classes, WIDTH)))
        noise, draws = rng.integers(60, size=(size, 4)), rng.random((size, 3)) < marked
        texts = [
            " ".join(
                ["the", *(word("noise", n) for n in row)]
                + [word("key", c)] * int(key)
                + ["$"] * int(money and c == 0)
            )
            for c, row, (key, money, _) in zip(self.gold, noise, draws, strict=True)
        ]
        prompts = [
            [word("about", c) if told else "it"]
            for c, told in zip(self.gold, draws[:, 2], strict=True)
        ]
        self.pool = pool_of(texts, centres[self.gold] + rng.standard_normal((size, WIDTH)), prompts)
        told = centres if described else np.ones((classes, WIDTH))
        self.descriptions = pool_of([""] * classes, told)

    def rule(self, condition, label, verdict="written"):
        parsed = parse_condition(condition)
        return Judgement(parsed, label, verdict, match(parsed, self.pool))

    def key_rule(self, c, label=None, verdict="written"):
        return self.rule(f'ngram("{word("key", c)}")', c if label is None else label, verdict)

    def rule_on(self, docs, label, number, verdict="written"):
        """A rule that matches exactly these docs."""
        return Judgement(Predicate("function", (str(number), "")), label, verdict, np.sort(docs))

    def evidence(self, docs=(), rules=(), labels=None, seed=0):
        docs = np.array(docs, np.int64)
        labels = self.gold[docs] if labels is None else np.array(labels, np.int64)
        return Evidence(self.names, self.descriptions, docs, labels, list(rules), seed)

    def accuracy(self, probs):
        return (probs.argmax(1) == self.gold[: len(probs)]).mean()

    def fit(self, recipe, evidence, closed=None):
        belief = recipe.teacher(self.pool, evidence)
        closed = frozenset(evidence.docs.tolist() if closed is None else closed)
        return Fit(self.pool, evidence, belief, recipe.select(self.pool, evidence, belief, closed))

    def teach(self, recipe, budget, **options):
        """Answer truly; returns the proposals and the last fit."""
        docs, rules, asked, since = [], [], [], 0
        for _ in range(budget):
            fit = self.fit(recipe, self.evidence(docs, rules))
            proposal = recipe.ask(fit, turn(fit.evidence, rules_on_anchor=since, **options))
            if proposal is None:
                break
            asked.append(proposal)
            if isinstance(proposal, AskRule):
                matches = match(proposal.condition, self.pool)
                share = (self.gold[matches] == proposal.label).mean()
                verdict = "always" if share >= 0.95 else "usually" if share >= 0.75 else "no"
                rules.append(Judgement(proposal.condition, proposal.label, verdict, matches))
                since += 1
            else:
                docs.append(proposal.group[0])
                since = 0
        return asked, self.fit(recipe, self.evidence(docs, rules))


def turn(evidence, **changes):
    """A session's position just after this evidence."""
    docs, rules = evidence.docs.tolist(), evidence.judgements
    usual = Turn(
        closed=frozenset(docs),
        offered=frozenset(rule.condition.key for rule in rules),
        covered=[rule.docs for rule in rules],
        accepted=[(rule.label, rule.docs) for rule in rules if rule.verdict != "no"],
        decided=np.zeros(0, int),
        passed=frozenset(),
        rules_wanted=changes.get("may_ask_rule", True),
        anchor=(docs[-1], int(evidence.labels[-1])) if docs else None,
        rules_on_anchor=0,
        texts_asked=len(docs),
        rules_asked=len(rules),
        text_cost=1,
        rule_cost=1,
        may_ask_text=True,
        may_ask_rule=True,
        beta=None,
    )
    return replace(usual, **changes)
