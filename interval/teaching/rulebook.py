"""Adding, changing, reading and writing a project's rules, outside any session."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from interval.errors import Conflict, IntervalError, quote
from interval.history.events import OWNER, VERDICTS, Event, Judged, Switched
from interval.history.known import KnownRule
from interval.packs import PACKS
from interval.rules import Rule, files, parse_condition, parse_rule
from interval.rules.language import uses
from interval.store import require_plain_target
from interval.teaching.current import Current
from interval.teaching.snapshot import Snapshot

_MOST_FAULTS = 1000  # they are collected up to here, so that a wrong file is refused quickly


class Rulebook(Sequence[Rule]):
    """The rules that give a class. `known` also has the rejected, switched-off and forbidding
    ones, with their ids. A rule's text, verdict and switch each change alone. `label` may be a
    class's id."""

    def __init__(self, current: Current) -> None:
        self._current, self._log = current, current.log

    @property
    def known(self) -> list[KnownRule]:
        return self._log.state().rules

    @property
    def columns(self) -> list[str]:
        """Those that binding rules read."""
        return self._log.state().columns

    def __iter__(self) -> Iterator[Rule]:
        return (known.rule for known in self.known if known.in_use and not known.forbids)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, index: int) -> Rule:  # type: ignore[override]
        return list(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Rules {[str(rule) for rule in self]}>"

    def _repr_html_(self) -> str:
        return f"<ul>{''.join(f'<li>{rule._repr_html_()}</li>' for rule in self)}</ul>"

    def add(
        self,
        rule: str | Rule,
        verdict: str = "written",
        expert: str = OWNER,
        seconds: float | None = None,
        label: str | int | None = None,
    ) -> KnownRule:
        """Without a verdict, a rule that is known already stays as it is. `seconds` is how long
        the rule took to write."""
        judged = _judged(self._current.snapshot(), rule, label, verdict, expert)
        with self._log.writing() as (state, said):
            known = state.rule_of(judged)
            if judged.verdict != "written" or not known:
                said += _giving(replace(judged, seconds=seconds), not known or known.enabled)
        return self._find(judged)

    def _find(self, judged: Judged) -> KnownRule:
        if known := self._log.state().rule_of(judged):
            return known
        raise Conflict("Someone else has just changed that rule. List the rules again.")

    def add_all(self, rules: Iterable[Any], expert: str = OWNER) -> int:
        """Add all of some `files.Listed` or, naming the faulty lines together, none. Adding never
        switches a rule on."""
        now, faults, given = self._current.snapshot(), [], []
        for line, rule, verdict, enabled in (files.Listed(*each) for each in rules):
            try:
                given.append((_judged(now, rule, None, verdict, expert, enabled), enabled))
            except IntervalError as error:
                faults.append(f"Line {line}: {error}")
            if len(faults) == _MOST_FAULTS:
                break
        if faults:
            more = f" More lines have faults too ({len(faults) - 5})." if len(faults) > 5 else ""
            raise IntervalError(f"No rule was added. {' '.join(faults[:5])}{more}")
        with self._log.writing() as (state, said):
            for judged, enabled in given:
                known = state.rule_of(judged)
                if not known or judged.verdict not in ("written", known.verdict):
                    said += _giving(judged, enabled and (not known or known.enabled))
                elif known.enabled and not enabled:
                    said.append(known.switching(False, expert))
        return len(given)

    def edit(
        self,
        rule_id: int,
        rule: str | Rule | None = None,
        verdict: str | None = None,
        expert: str = OWNER,
        label: str | int | None = None,
    ) -> KnownRule:
        """Change a rule's text, class or verdict. With another text or class it gets a new id."""
        now = self._current.snapshot()
        with self._log.writing() as (state, said):
            old = state.rule(rule_id)
            new = _judged(now, rule or old.rule, label, verdict or old.verdict, expert, old.enabled)
            same = state.rule_of(new)
            if same and same is not old:
                raise Conflict(f"That is rule {same.id} already: {same.rule}. Change that one.")
            if not same:
                said += [old.removal(expert), *_giving(new, old.enabled)]
            elif (new.condition, new.verdict) != (str(old.rule.condition), old.verdict):
                said += _giving(new, old.enabled)
        return self._find(new)

    def switch(self, rule_id: int, enabled: bool, expert: str = OWNER) -> KnownRule:
        now = self._current.snapshot()
        with self._log.writing() as (state, said):
            known = state.rule(rule_id)
            if enabled and known.verdict != "no":
                now.condition(known.rule)
            said += [known.switching(enabled, expert)] * (enabled != known.enabled)
        return self._find(known.judged)

    def remove(self, rule_id: int, expert: str = OWNER) -> None:
        """Forget a rule and its verdict."""
        with self._log.writing() as (state, said):
            said.append(state.rule(rule_id).removal(expert))

    def load(
        self, source: str | os.PathLike[str], name: str | None = None, expert: str = OWNER
    ) -> int:
        """Add the rules of a file or of a ready pack; returns how many. `name` is an upload's."""
        packs = {file.stem: file for file in PACKS.glob("*.txt")}
        path = Path(source) if Path(source).exists() else packs.get(str(source), Path(source))
        if not (rules := files.read(path, name)):
            raise IntervalError(f"{quote(name or str(source))} has no rules. Put one on each line.")
        return self.add_all(rules, expert)

    def _listed(self) -> Iterator[files.Listed]:
        """Python functions are code and stay with their authors, so their rules are comments."""
        for known in self.known:
            portable = not uses(known.rule.condition, "function")
            rule = known.rule if portable else f"# {known.rule}"
            yield files.Listed(known.id, rule, known.verdict, known.enabled)

    def text(self) -> str:
        """Every known rule, one a line."""
        return files.as_lines(self._listed())

    def save(self, path: str | os.PathLike[str]) -> None:
        files.write(require_plain_target(Path(path)), self._listed())


def _judged(
    now: Snapshot, rule: str | Rule, label: Any, verdict: str, expert: str, enabled: bool = True
) -> Judged:
    """Only a rule that will be in use needs the models to match it."""
    classes, label = now.state.classes, parse_rule(rule).label if label is None else label
    classes.check_verdict(verdict, VERDICTS)
    negated = str(label).lower().startswith("not ") and not classes.find(label)
    if negated and classes.task.multi_label and verdict in ("written", "always", "never"):
        label, verdict = label[4:], "never"
    class_id = classes.named(label).id
    condition = now.condition(rule) if enabled and verdict != "no" else parse_condition(rule)
    return Judged(expert=expert, condition=str(condition), class_id=class_id, verdict=verdict)


def _giving(judged: Judged, enabled: bool) -> list[Event]:
    """A verdict and, for a rule that is off, its switch again: an earlier verdict may be undone."""
    off = Switched(
        expert=judged.expert, condition=judged.condition, class_id=judged.class_id, on=False
    )
    return [judged] if enabled else [judged, off]
