"""A group of similar texts to write a rule from (Saisho's loop)."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from interval.errors import Conflict
from interval.rules import Rule
from interval.teaching.snapshot import Fitted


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


def pick_group(now: Fitted, offset: int) -> Group:
    """The best group that the rules do not cover yet or, with an offset, a later one."""
    if not now.fit.groups:
        raise Conflict("Every text has been labelled or skipped. Add more texts.")
    conditions = [known.rule.condition for known in now.state.rules if known.in_use]
    covered = {doc for docs in now.match_all(conditions, teaching=True) for doc in docs.tolist()}
    ranked = sorted(
        now.fit.groups, key=lambda docs: (2 * len(covered & set(docs)) > len(docs), len(docs) < 3)
    )
    return group_of(now, list(ranked[offset % len(ranked)]))


def group_of(now: Fitted, docs: list[int]) -> Group:
    """These docs, with rules for what they share."""
    from interval.selection.mining import suggest

    names, corpus = now.state.classes.names, now.corpus
    rules = [Rule(condition, names[label]) for condition, label in suggest(now.fit, docs)]
    return Group(corpus.first_row[docs].tolist(), [corpus.texts[doc] for doc in docs], rules)
