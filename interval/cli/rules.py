"""`interval rules`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from interval.cli import common
from interval.cli.common import open_project, say

app = Typer(help="List, add, test, import and export rules.", no_args_is_help=True)
RuleText = Annotated[str, Argument(help="""Such as 'ngram("refund") -> billing'.""")]
RuleId = Annotated[int, Argument(metavar="ID", help="From 'interval rules list'.")]


@app.command("list")
def list_rules(project: common.ProjectFolder, as_json: common.AsJson = False) -> None:
    """Show every rule with its id and verdict."""
    with open_project(project) as opened:
        rules = opened.rules.known
    if as_json:
        common.say_json(
            [
                {"id": k.id, "rule": str(k.rule), "verdict": k.verdict, "enabled": k.enabled}
                for k in rules
            ]
        )
    else:
        say(*(f"{k.id:>6}  {k.verdict if k.enabled else 'disabled':<8}  {k.rule}" for k in rules))


@app.command()
def add(project: common.ProjectFolder, rule: RuleText) -> None:
    """Add a rule."""
    with open_project(project) as opened:
        known = opened.rules.add(rule)
    say(f"Added rule {known.id}: {known.rule}")


@app.command()
def test(project: common.ProjectFolder, rule: RuleText, as_json: common.AsJson = False) -> None:
    """Show what a rule or condition matches, without adding it."""
    from interval.engine.previews import preview

    with open_project(project) as opened, common.progress_bar("Matching"):
        ids = opened.matches(rule)
        shown, rows = preview(opened.engine, opened.engine.condition(rule), whole=True), len(opened)
    if as_json:
        common.say_json({"count": len(ids), "ids": ids, "examples": shown.examples})
        return
    say(f"{len(ids):,} of {rows:,} texts {''.join(text for text, _ in shown.words)}.")
    for text_id, excerpt in zip(shown.example_ids, shown.excerpts, strict=True):
        say(
            f"{text_id:>8}  " + "".join(f"[{text}]" if marked else text for text, marked in excerpt)
        )


@app.command()
def disable(project: common.ProjectFolder, rule_id: RuleId) -> None:
    """Stop using a rule."""
    with open_project(project) as opened:
        opened.rules.switch(rule_id, False)


@app.command()
def enable(project: common.ProjectFolder, rule_id: RuleId) -> None:
    """Use a disabled rule again."""
    with open_project(project) as opened:
        opened.rules.switch(rule_id, True)


@app.command("import")
def import_rules(
    project: common.ProjectFolder,
    file: Annotated[str, Argument(help="A rule file, or a pack: support, spam or sentiment.")],
) -> None:
    """Add all the rules in a file or, if any is faulty, none."""
    with open_project(project) as opened:
        say(f"Imported {opened.rules.load(file):,} rules.")


@app.command("export")
def export_rules(
    project: common.ProjectFolder,
    file: Annotated[
        Path | None, Argument(help="A .txt file or a table. Printed if not given.")
    ] = None,
) -> None:
    """Write the rules in use."""
    with open_project(project) as opened:
        if file:
            opened.rules.save(file)
        else:
            say(*opened.rules.text().splitlines())
