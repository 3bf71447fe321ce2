"""Why a model gives a text its class."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import logsumexp

from interval.rules import Rule, binding, wording
from interval.rules.wording import Segment
from interval.students.model import Model
from interval.task import Label, in_words, names_in
from interval.text.words import located_words

_LIKELIEST, _SHOWN, _LEAST_WEIGHT = 5, 6, 0.05
# Leaving a word out takes a pass over the text, so a long one gets fewer: all read about so much.
_CHARACTERS_READ, _MOST_TRIED, _READ = 20_000, 40, 2_500


@dataclass(frozen=True)
class Reason:
    """A rule that holds for the text."""

    rule: str
    label: str
    sentence: list[Segment]
    binds: bool
    overruled: bool  # the text got another class


@dataclass(frozen=True)
class TextExplanation:
    label: str | list[str]
    confidence: float
    source: str  # what decided: a "label", a "rule" or the "model"
    rule: str | None  # the one that did
    words: list[tuple[str, float]]  # if the model did: how far each raises the class's log odds
    rules: list[Reason]
    likeliest: list[tuple[str, float]]
    review: bool  # the operating point sends it to a person

    def __str__(self) -> str:
        words = ", ".join(word for word, _ in self.words) or "the text as a whole"
        why = {"label": "this text was labelled so", "rule": f"by the rule {self.rule}"}
        said = why.get(self.source, f"{self.confidence:.0%} sure, most of all from {words}")
        overruled = "".join(f". Overruled: {each.rule}" for each in self.rules if each.overruled)
        return f"{in_words(self.label)}: {said}{overruled}"


def weighty_words(model: Model, text: str, label: Label) -> list[tuple[str, float]]:
    """The words without which the student would be least sure of this class, or of these tags."""
    text, own = text[:_READ], [model.position[name] for name in names_in(label)]
    places: dict[str, list[tuple[int, int]]] = {}
    for word, start, stop in located_words(text):
        if any(map(str.isalnum, word)) or not word.isascii():
            places.setdefault(word, []).append((start, stop))

    def odds(texts: list[str]) -> np.ndarray:
        scores = model.scores(texts)
        rivals = 0 if model.task.multi_label else logsumexp(np.delete(scores, own, 1), axis=1)
        return scores[:, own].sum(1) - rivals

    def without(word: str) -> str:
        edges = [0, *(edge for place in places[word] for edge in place), len(text)]
        return "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))

    if not (places and own):
        return []
    # Removing any word disturbs a sentence, so only those that lean to the class alone count.
    alone, most = odds(list(places)), min(_CHARACTERS_READ // len(text), _MOST_TRIED)
    tried = [
        list(places)[at]
        for at in np.argsort(-alone, kind="stable")[: min(most, len(alone) // 2 + 1)]
    ]
    whole, *rest = odds([text, *map(without, tried)]).tolist()
    weights = {
        text[slice(*places[w][0])]: round(whole - r, 2) for w, r in zip(tried, rest, strict=True)
    }
    least = max(_LEAST_WEIGHT, max(weights.values()) / 5)
    return [pair for pair in Counter(weights).most_common(_SHOWN) if pair[1] >= least]


def has_a_say(model: Model, source: str) -> bool:
    """Whether the student had. A rule leaves it the other tags."""
    return source == "model" or (source == "rule" and model.task.multi_label)


def likeliest(model: Model, probs: np.ndarray) -> list[tuple[str, float]]:
    most = max(_LIKELIEST, int((probs >= 0.2).sum()))
    best = [at for at in np.argsort(-probs)[:most] if probs[at]]
    return list(zip(model.classes_[best], probs[best].tolist(), strict=True))


def explain(model: Model, text: str, columns: Mapping[str, Any] | None) -> TextExplanation:
    corpus = model.rows([text], None if columns is None else {c: [v] for c, v in columns.items()})
    decided, said = model.decide(corpus), model.said
    label, source, first = decided.labels[0], decided.source(0), decided.rules[0]
    verb = partial(wording.verb, model.task.multi_label)

    def holds(rule: Rule) -> bool:
        return binding.deciding([rule], corpus, corpus)[0] == 0

    reasons = [
        Reason(
            str(rule),
            rule.label,
            wording.sentence(rule.condition, rule.label, {}, verb(rule in said.forbidding)),
            rule in said.binding,
            (rule.label in names_in(label)) == (rule in said.forbidding),
        )
        for rule in filter(holds, [*said.binding, *said.guiding])
    ]
    words = weighty_words(model, corpus.texts[0], label) if has_a_say(model, source) else []
    rule = str(said.binding[first]) if first >= 0 else None
    return TextExplanation(
        label,
        float(decided.confidence[0]),
        source,
        rule,
        words,
        reasons,
        likeliest(model, decided.probs[0]),
        bool(decided.review[0]),
    )
