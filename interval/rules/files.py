"""Rule files: one rule a line, or a table. Each rule comes with its verdict and its switch."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from interval import files
from interval.atomic import replacing
from interval.errors import IntervalError, quote
from interval.rules.language import Predicate, Rule, quoted

_TABLES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")
_LINE = re.compile(
    r"(?:(off)\s*:\s*)?(?:(always|usually|no|written|never)\s*:\s*)?(.*)", re.I | re.S
)


class Listed(NamedTuple):
    line: int
    rule: str | Rule
    verdict: str = "written"
    enabled: bool = True


def read(path: Path, name: str | None = None) -> list[Listed]:
    """`name` is the one that an upload was sent under."""
    tabular = Path(name or path).suffix.lower() in _TABLES
    listed = _from_table(path, name) if tabular else _from_lines(files.read_text(path))
    return [each for each in listed if not str(each.rule).startswith("#")]


def write(path: Path, rules: Iterable[Listed]) -> None:
    if path.suffix.lower() in _TABLES:
        rows = [[str(each.rule), each.verdict, "on" if each.enabled else "off"] for each in rules]
        files.write_table(path, [files.Table(["rule", "verdict", "switch"], rows)])
    else:
        with replacing(path) as draft:
            draft.write_text(as_lines(rules), "utf-8")


def as_lines(rules: Iterable[Listed]) -> str:
    def line(each: Listed) -> str:
        rule = str(each.rule)
        before = "off: " * (not each.enabled) + f"{each.verdict}: " * (each.verdict != "written")
        # No rule starts with a quote mark, so one with a line break can stand as a JSON string.
        text = before + (rule if rule.isprintable() else json.dumps(rule))
        return f"# {text.replace('# ', '', 1)}\n" if rule.startswith("#") else f"{text}\n"

    return "".join(map(line, rules))


def _from_lines(text: str) -> Iterator[Listed]:
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        if line and (parts := _LINE.fullmatch(line)):
            off, verdict, rule = parts.groups()
            with suppress(ValueError):
                rule = json.loads(rule) if rule.startswith('"') else rule
            yield Listed(number, rule, (verdict or "written").lower(), not off)


def _from_table(path: Path, name: str | None) -> Iterator[Listed]:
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
    verdicts, switches = (
        [cell.strip().lower() for cell in table.column(name)]
        if name in columns
        else [""] * len(table)
        for name in ("verdict", "switch")
    )
    for line, (rule, verdict, switch) in enumerate(zip(rules, verdicts, switches, strict=True), 2):
        if switch not in ("", "on", "off"):
            raise IntervalError(f"Line {line}: the switch is {quote(switch)}. Write on or off.")
        yield Listed(line, rule, verdict or "written", switch != "off")
