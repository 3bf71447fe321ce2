"""`interval rules`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from interval.cli import common
from interval.cli.common import open_project, say

app = Typer(help="List, add, test, import and export rules.", no_args_is_help=True)
RuleText = Annotated[str, Argument(help="""Such as 'ngram("refund") -> billing'.""")]
RuleId = Annotated[int, Argument(metavar="ID", help="From 'interval rules list'.")]


def _line(known: Any) -> str:
    return f"{known.id:>6}  {known.verdict if known.enabled else 'disabled':<8}  {known.rule}"


@app.command("list")
def list_rules(project: common.ProjectFolder, as_json: common.AsJson = False) -> None:
    """Show every rule with its id and verdict."""
    with open_project(project) as opened:
        rules = opened.rules.known
    if as_json:
        common.say_json(
            [
                {
                    "id": k.id,
                    "rule": str(k.rule),
                    "verdict": k.verdict,
                    "enabled": k.enabled,
                    "binds": k.binds,
                }
                for k in rules
            ]
        )
    else:
        say(*map(_line, rules))


@app.command()
def add(
    project: common.ProjectFolder,
    rule: RuleText,
    verdict: Annotated[
        str, Option(help="always binds; or usually, no, or never for a tag.")
    ] = "written",
) -> None:
    """Add a rule, or give a known one a verdict."""
    with open_project(project) as opened:
        before, known = opened.rules.known, opened.rules.add(rule, verdict)
    if known in before:
        say(f"That is rule {known.id} already, and stays as it is:", _line(known))
    else:
        say(f"Added rule {known.id}: {'never: ' * known.forbids}{known.rule}")
    if known.verdict in ("always", "never") and known.enabled and not known.binds:
        say("An exported model cannot check this rule, so it guides the model and does not bind.")


@app.command()
def test(project: common.ProjectFolder, rule: RuleText, as_json: common.AsJson = False) -> None:
    """Show what a rule or condition matches, without adding it."""
    from interval.review import try_rule

    with open_project(project) as opened, common.progress_bar("Matching") as progress:
        ids, rows = opened.matches(rule, progress), len(opened)
        shown = try_rule(opened, rule, classless=True)
        examples = [opened.text(example.text_id) for example in shown.examples]
    if as_json:
        common.say_json({"count": len(ids), "ids": ids, "examples": examples})
        return
    say(f"{len(ids):,} of {rows:,} texts {''.join(text for text, _ in shown.sentence[1:])}.")
    say(*(f"{each.text_id:>8}  {common.bracketed(each.excerpt)}" for each in shown.examples))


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


@app.command()
def remove(project: common.ProjectFolder, rule_id: RuleId) -> None:
    """Forget a rule and its verdict."""
    with open_project(project) as opened:
        opened.rules.remove(rule_id)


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
    """Write every rule, with its verdict and switch."""
    with open_project(project) as opened:
        if file:
            opened.rules.save(file)
        else:
            say(*opened.rules.text().splitlines())
