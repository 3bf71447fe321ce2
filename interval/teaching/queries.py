"""A query as the expert sees it."""

import zlib
from dataclasses import dataclass, field
from html import escape

import numpy as np

from interval.history.classes import Classes
from interval.rules import Condition, Rule, parse_condition
from interval.rules.binding import can_bind
from interval.rules.language import uses
from interval.rules.wording import Segment
from interval.store.sessions import QueryRow
from interval.teaching.groups import Group, group_of
from interval.teaching.snapshot import Fitted, Snapshot

_EXAMPLES, _LIKELY = 5, 6
_FEW_CLASSES = 9  # up to here, each has a key of its own and none needs suggesting


@dataclass(frozen=True)
class Example:
    text_id: int
    excerpt: list[Segment]
    matches: bool = True


@dataclass(frozen=True)
class Preview:
    """A rule as it is shown to a person: how much it covers, and a fair sample of its matches."""

    sentence: list[Segment]
    coverage: int  # rows matched
    share: float
    estimated: bool  # scaled up from the texts indexed so far
    examples: list[Example]
    by_meaning: bool  # a model judges the match, so the rule's words may not be there
    can_bind: bool  # an exported model can check it; if not, even "always" only guides


def preview(now: Snapshot, condition: Condition, label: str | None) -> Preview:
    docs = now.match(condition)
    random = np.random.default_rng([now.seed, zlib.crc32(condition.key.encode())])
    shown = random.choice(docs, min(_EXAMPLES, len(docs)), replace=False).tolist()
    examples = [Example(**now.excerpt(doc, condition)) for doc in shown]
    kinds = {"by_meaning": uses(condition, "prompt", "like"), "can_bind": can_bind(condition)}
    sentence = now.sentence(condition, label)
    return Preview(sentence, **now.coverage(condition), examples=examples, **kinds)


@dataclass(frozen=True)
class Query:
    """`kind` is "instance" (which class or tags has `text`?), "rule" (does `rule` hold?) or, in
    recipes where the expert writes the rules, "group" (which rule covers `examples`?)."""

    id: int
    kind: str
    cost: float
    text_id: int | None  # for a rule, the text that it was found in
    text: str | None
    rule: Rule | None = None
    label: str | None = None  # the class proposed for the rule
    example_ids: list[int] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)  # the rule's matches, or the text's group
    preview: Preview | None = field(default=None, repr=False)
    alternatives: list[Rule] = field(default_factory=list)  # more rules found in `text`, best first
    cells: dict[str, str] = field(default_factory=dict)  # the text's columns that rules decide by
    # The classes when it was shown, and among many of them, the names to list first.
    classes: Classes = field(default_factory=Classes, repr=False, compare=False)
    likely: list[str] = field(default_factory=list, repr=False, compare=False)
    group: Group | None = field(default=None, repr=False, compare=False)

    @property
    def coverage(self) -> int | None:
        return self.preview and self.preview.coverage  # type: ignore[return-value]

    @property
    def sentence(self) -> list[Segment]:
        """The rule in plain words, as runs of text that are stressed or not."""
        return self.preview.sentence if self.preview else []

    def __str__(self) -> str:
        if self.kind == "rule":
            return "".join(text for text, _ in self.sentence)
        return "\n".join(self.examples) if self.kind == "group" else self.text or ""

    def _repr_html_(self) -> str:
        if self.preview:
            about = "about " * self.preview.estimated
            title = f"{_html(self.sentence, 'b')} ({about}{self.coverage:,} texts)"
            items = [_html(example.excerpt, "mark") for example in self.preview.examples]
            items += [f"Or: {rule._repr_html_()}" for rule in self.alternatives]
        elif self.kind == "group":
            title, items = "Which rule covers these texts?", list(map(escape, self.examples))
        else:
            asks = "Which tags go with" if self.classes.task.multi_label else "Which class is"
            title, items = f"{asks} text {self.text_id}?", [escape(self.text or "")]
        listed = "".join(f"<li>{item}</li>" for item in items)
        # These classes keep Jupyter from reading dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{title}</p><ul>{listed}</ul></div>'


def _html(segments: list[Segment], tag: str) -> str:
    return "".join(f"<{tag}>{escape(t)}</{tag}>" if on else escape(t) for t, on in segments)


def _likely(now: Snapshot, doc: int) -> list[str]:
    """A suggestion would sway an audit, or a second opinion, towards the model's own view."""
    names, tagged = now.state.classes.names, now.state.classes.task.multi_label
    few = len(names) <= _FEW_CLASSES and not tagged
    if not isinstance(now, Fitted) or few or doc in now.state.labels:
        return []
    probs, most = now.fit.belief.probs(np.array([doc]))[0], _FEW_CLASSES if tagged else _LIKELY
    return [names[at] for at in np.argsort(-probs, kind="stable")[:most]]


def present(now: Snapshot, row: QueryRow, cost: float) -> Query:
    corpus, classes = now.corpus, now.state.classes
    ids, texts = corpus.first_row[row.docs].tolist(), [corpus.texts[doc] for doc in row.docs]
    about = (row.id, row.kind, cost, ids[0] if ids else None, texts[0] if texts else None)
    if row.condition is None:
        return Query(
            *about,
            example_ids=ids,
            examples=texts,
            cells={name: corpus.column(name)[ids[0]] for name in now.state.columns},
            classes=classes,
            likely=_likely(now, row.docs[0]),
            group=group_of(now, row.docs)
            if row.kind == "group" and isinstance(now, Fitted)
            else None,
        )
    label = classes.of(row.class_id).name
    rule, *others = (Rule(parse_condition(c), label) for c in (row.condition, *row.alternatives))
    shown = preview(now, rule.condition, label)
    ids = [example.text_id for example in shown.examples]
    texts = [corpus.texts[corpus.doc(text_id)] for text_id in ids]
    return Query(*about, rule, label, ids, texts, shown, others, classes=classes)
