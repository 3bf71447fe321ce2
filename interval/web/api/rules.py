"""Rules: the report, drafts, groups to write one from, and changes outside any budget."""

from typing import Literal

from flask_openapi3 import FileStorage
from pydantic import BaseModel, Field

from interval.engine.state import KnownRule
from interval.review import drafts, rule_report
from interval.review.questions import TextGroup, describe_group
from interval.review.rule_report import RuleRow
from interval.review.views import Page, View, paged
from interval.rules import Rule, parse_condition, parse_rule
from interval.web.access import Who
from interval.web.api.common import Body, ById, Paging, Routes
from interval.web.transfers import received, takes_file
from interval.web.workspace import project

routes = Routes("rules")
Verdict = Literal["always", "usually", "no", "written"]


class NewRule(Body):
    rule: str = Field(examples=['ngram("refund") -> billing'])
    label: str | None = Field(None, description="The class, if `rule` is a condition alone.")
    seconds: float | None = Field(None, ge=0, le=10**6, description="How long it took to write.")

    def whole(self) -> Rule:
        return _joined(self.rule, self.label)


class RuleChange(Body):
    rule: str | None = None
    label: str | None = None
    verdict: Verdict | None = None
    enabled: bool | None = None


class Trial(Body):
    rule: str | None = Field(None, description="A rule or condition; or else give `parts`.")
    parts: list[drafts.Part] = Field([], max_length=50)
    joint: drafts.Joint = "and"
    label: str | None = None
    text_ids: list[int] = Field([], max_length=20, description="Texts to check it on.")


class RuleFile(BaseModel):
    file: FileStorage


class GroupChoice(BaseModel):
    offset: int = Field(0, ge=0, le=10**9, description="0 for the best group, 1 for the next…")


class SavedRule(View):
    id: int
    rule: str
    verdict: str
    enabled: bool


class Imported(View):
    rules: int


class Forms(View):
    forms: list[drafts.Form]


def _joined(rule: str | Rule, label: str | None) -> Rule:
    return parse_rule(rule) if label is None else Rule(parse_condition(rule), label)


def _saved(known: KnownRule) -> SavedRule:
    return SavedRule(
        id=known.id, rule=str(known.rule), verdict=known.verdict, enabled=known.enabled
    )


@routes.on("get", "/rules")
def list_rules(query: Paging) -> Page[RuleRow]:
    """Every rule with its coverage, overlap, conflicts, precision and agreement with labels."""
    return Page[RuleRow](**paged(rule_report(project()), query.offset, query.limit, lambda r: r))


@routes.on("post", "/rules")
def add_rule(body: NewRule) -> SavedRule:
    """Add a rule outside any budget."""
    return _saved(project().rules.add(body.whole(), seconds=body.seconds))


@routes.on("patch", "/rules/<int:id>")
def change_rule(path: ById, body: RuleChange) -> SavedRule:
    """Edit a rule, change its verdict, or switch it on or off. An edited rule gets a new id."""
    rules, known = project().rules, project().engine.state().rule(path.id)
    if body.rule is not None or body.label is not None or body.verdict:
        rewritten = body.rule is not None or body.label is not None
        rule = _joined(body.rule or known.rule, body.label) if rewritten else None
        known = rules.edit(known.id, rule, body.verdict)
    if body.enabled is not None:
        rules.switch(known.id, body.enabled)
    return _saved(project().engine.state().rule(known.id))


@routes.on("post", "/rules/import")
@takes_file
def import_rules(form: RuleFile) -> Imported:
    """Add all the rules in a file or, if any is faulty, none."""
    with received(form.file) as (file, name):
        return Imported(rules=project().rules.load(file, name))


@routes.on("post", "/rules/preview", Who.EXPERTS)
def preview_rule(body: Trial) -> drafts.Draft:
    """What a rule would match. Nothing is saved."""
    engine = project().engine
    rule = drafts.assemble(engine, body.parts, body.joint) if body.rule is None else body.rule
    return drafts.try_rule(engine, rule, body.label, body.text_ids)


@routes.on("get", "/rules/forms", Who.EXPERTS)
def list_forms() -> Forms:
    """The kinds of condition that a preview's `parts` can have, in plain words."""
    return Forms(forms=drafts.forms(project().engine))


@routes.on("get", "/group", Who.EXPERTS)
def get_group(query: GroupChoice) -> TextGroup:
    """Up to five similar texts that are worth a rule, with suggestions for what they share."""
    return describe_group(project().engine, project().group(query.offset))
