"""A group of similar texts to write a rule from (Saisho's loop)."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from interval.engine.core import Engine
from interval.errors import Conflict
from interval.rules import Rule, matching
from interval.selection.turn import Fit


@dataclass(frozen=True)
class Group:
    text_ids: list[int]
    texts: list[str]
    suggestions: list[Rule]  # what several of them share
    shown_at: float = field(default_factory=time.time, repr=False)

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __len__(self) -> int:
        return len(self.texts)

    def _repr_html_(self) -> str:
        texts = "".join(f"<li>{escape(text)}</li>" for text in self.texts)
        ideas = "".join(f"<li>{rule._repr_html_()}</li>" for rule in self.suggestions)
        return (
            '<div class="tex2jax_ignore mathjax_ignore"><p>Which rule covers these texts?</p>'
            f"<ol>{texts}</ol><p>Suggestions</p><ul>{ideas}</ul></div>"
        )


def pick_group(engine: Engine, offset: int) -> Group:
    """The best group that the rules do not cover yet or, with an offset, a later one."""
    engine.pool(1 if engine.live else None)
    _, fit = engine.fit()
    state = engine.state()
    if not fit.groups:
        raise Conflict("Every text has been labelled or skipped. Add more texts.")
    conditions = [known.rule.condition for known in state.rules if known.in_use]
    matches = matching.match_all(conditions, fit.pool, state.function_votes)
    covered = {doc for docs in matches for doc in docs.tolist()}
    ranked = sorted(
        fit.groups, key=lambda docs: (2 * len(covered & set(docs)) > len(docs), len(docs) < 3)
    )
    return group_of(engine, fit, list(ranked[offset % len(ranked)]))


def group_of(engine: Engine, fit: Fit, docs: list[int]) -> Group:
    """These docs, with rules for what they share."""
    from interval.selection.mining import suggest

    names, texts = engine.state().classes.names, engine.library().docs
    rules = [Rule(condition, names[label]) for condition, label in suggest(fit, docs)]
    return Group(texts.first_row[docs].tolist(), [texts.texts[doc] for doc in docs], rules)
