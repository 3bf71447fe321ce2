"""Adding, changing, reading and writing a project's rules, outside any session."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from interval import files
from interval.atomic import replacing
from interval.engine.core import Engine
from interval.engine.exporting import require_plain_target
from interval.engine.state import OWNER, KnownRule, State
from interval.errors import IntervalError, quote, unknown
from interval.packs import PACKS
from interval.rules import Predicate, Rule, parse_rule
from interval.rules.language import predicates, quoted
from interval.store import Entry

_VERDICTS = ("written", "always", "usually", "no")
_TABLES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")
_SLOTS = 1000  # faults are collected up to here, so that a wrong file is refused quickly


class Rulebook(Sequence[Rule]):
    """The rules in use. `known` also has the rejected and disabled ones, with their ids."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @property
    def known(self) -> list[KnownRule]:
        return self._engine.state().rules

    def __iter__(self) -> Iterator[Rule]:
        return (known.rule for known in self.known if known.in_use)

    def __len__(self) -> int:
        return sum(known.in_use for known in self.known)

    def __getitem__(self, index: int) -> Rule:  # type: ignore[override]
        return list(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Rules {[str(rule) for rule in self]}>"

    def _repr_html_(self) -> str:
        return f"<ul>{''.join(f'<li>{rule._repr_html_()}</li>' for rule in self)}</ul>"

    def _entry(self, state: State, given: str | Rule, verdict: str, expert: str) -> Entry:
        if verdict not in _VERDICTS:
            raise unknown("verdict", verdict, _VERDICTS)
        rule = parse_rule(given)
        class_id, condition = state.classes.named(rule.label).id, self._engine.condition(rule)
        return Entry("rule", expert, None, class_id, str(condition), verdict)

    def add(
        self,
        rule: str | Rule,
        verdict: str = "written",
        expert: str = OWNER,
        seconds: float | None = None,
    ) -> KnownRule:
        """`seconds` is how long the rule took to write."""
        with self._engine.writing() as (state, entries):
            entry = self._entry(state, rule, verdict, expert)
            entries.append(entry._replace(extra=None if seconds is None else {"seconds": seconds}))
        return self._find(entry)

    def _find(self, entry: Entry) -> KnownRule:
        same = (k for k in reversed(self.known) if k.entry.condition == entry.condition)
        return next(k for k in same if k.entry.class_id == entry.class_id)

    def add_all(self, rules: Iterable[tuple[int, str | Rule, str]], expert: str = OWNER) -> int:
        """Add all of (line number, rule, verdict) or, naming the faulty lines together, none."""
        faults = []
        with self._engine.writing() as (state, entries):
            for line, rule, verdict in rules:
                try:
                    entries.append(self._entry(state, rule, verdict, expert))
                except IntervalError as error:
                    faults.append(f"Line {line}: {error}")
                if len(faults) == _SLOTS:
                    break
            if faults:
                more = (
                    f" More lines have faults too ({len(faults) - 5})." if len(faults) > 5 else ""
                )
                raise IntervalError(f"No rule was added. {' '.join(faults[:5])}{more}")
        return len(entries)

    def edit(
        self,
        rule_id: int,
        rule: str | Rule | None = None,
        verdict: str | None = None,
        expert: str = OWNER,
    ) -> KnownRule:
        """Change a rule or its verdict. A changed rule gets a new id."""
        with self._engine.writing() as (state, entries):
            old = state.rule(rule_id)
            kept = "written" if rule is not None and old.verdict == "no" else old.verdict
            entry = self._entry(state, old.rule if rule is None else rule, verdict or kept, expert)
            if (entry.condition, entry.class_id) != (str(old.rule.condition), old.class_id):
                entries.append(_switch(old, "removed", expert))
            entries.append(entry)
        return self._find(entry)

    def switch(self, rule_id: int, enabled: bool, expert: str = OWNER) -> None:
        with self._engine.writing() as (state, entries):
            entries.append(_switch(state.rule(rule_id), "on" if enabled else "off", expert))

    def load(
        self, source: str | os.PathLike[str], name: str | None = None, expert: str = OWNER
    ) -> int:
        """Add the rules of a file or of a ready pack; returns how many. `name` is an upload's."""
        packs = {file.stem: file for file in PACKS.glob("*.txt")}
        path = Path(source) if Path(source).exists() else packs.get(str(source), Path(source))
        tabular = Path(name or path).suffix.lower() in _TABLES
        rules = list(_from_table(path, name) if tabular else _from_lines(files.read_text(path)))
        if not rules:
            raise IntervalError(f"{quote(name or str(source))} has no rules. Put one on each line.")
        return self.add_all(rules, expert)

    def text(self) -> str:
        """The rules in use, one a line. Python functions are code, and stay with their authors."""
        lines = []
        for known in filter(lambda known: known.in_use, self.known):
            portable = all(p.kind != "function" for p in predicates(known.rule.condition))
            verdict = "" if known.verdict == "written" else f"{known.verdict}: "
            lines.append(f"{'' if portable else '# '}{verdict}{known.rule}\n")
        return "".join(lines)

    def save(self, path: str | os.PathLike[str]) -> None:
        require_plain_target(Path(path))
        if Path(path).suffix.lower() in _TABLES:
            rows = [[str(known.rule), known.verdict] for known in self.known if known.in_use]
            files.write_table(path, [files.Table(["rule", "verdict"], rows)])
            return
        with replacing(path) as draft:
            draft.write_text(self.text(), "utf-8")


def _switch(known: KnownRule, position: str, expert: str) -> Entry:
    return Entry("switch", expert, None, known.class_id, str(known.rule.condition), position)


def _from_lines(text: str) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(
        map(str.strip, text.replace("\r\n", "\n").replace("\r", "\n").split("\n")), 1
    ):
        if line and not line.startswith("#"):
            verdict, _, rule = line.partition(":")
            yield (
                (number, rule.strip(), verdict)
                if verdict in _VERDICTS
                else (number, line, "written")
            )


def _from_table(path: Path, name: str | None) -> Iterator[tuple[int, str, str]]:
    """A `rule` column, or a `label` column beside one named for a predicate, such as `regex`."""
    kinds = ("rule", "regex", "ngram", "starts", "like")
    table = files.read_table(path, name=name, hints=[*kinds, "label", "verdict"])
    columns = {column.strip().lower() for column in table.columns}
    kind = next((kind for kind in kinds if kind in columns), None)
    if kind is None:
        raise IntervalError(
            f"The columns {quote(table.columns)} hold no rules. "
            "Name one 'rule', or two 'regex' and 'label'."
        )
    rules = table.column(kind)
    if kind != "rule" or "label" in columns:
        conditions = rules if kind == "rule" else [Predicate(kind, (cell,)) for cell in rules]
        pairs = zip(conditions, table.column("label"), strict=True)
        rules = [f"{condition} -> {quoted(label)}" for condition, label in pairs]
    verdicts = table.column("verdict") if "verdict" in columns else [""] * len(table)
    for number, (rule, verdict) in enumerate(zip(rules, verdicts, strict=True), 2):
        yield number, rule, verdict.strip().lower() or "written"
