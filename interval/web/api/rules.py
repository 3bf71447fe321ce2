"""Rules: the report, drafts, groups to write one from, and changes outside any budget."""

from typing import Literal

from flask_openapi3 import FileStorage
from pydantic import BaseModel, Field
from werkzeug.exceptions import Forbidden

from interval.project import KnownRule
from interval.review import Page, drafts, rule_report
from interval.review.rule_report import RuleRow
from interval.web.access import Who, caller
from interval.web.api.questions import TextGroup, describe_group
from interval.web.api.routes import Routes
from interval.web.schemas import Body, ById, Paging, Reply, WithClass
from interval.web.transfers import received, takes_file
from interval.web.workspace import project

routes = Routes("rules")
Verdict = Literal["always", "usually", "no", "written", "never"]


class NewRule(WithClass):
    """With a class given beside it, `rule` may be a condition alone."""

    rule: str = Field(examples=['ngram("refund") -> billing'])
    seconds: float | None = Field(None, ge=0, le=10**6, description="How long it took to write.")


class OwnRule(NewRule):
    verdict: Verdict = "written"


class RuleChange(WithClass):
    rule: str | None = None
    verdict: Verdict | None = None
    enabled: bool | None = None


class FormPart(Body):
    form: str
    value: str
    negated: bool = False
    column: str | None = None


class Trial(WithClass):
    rule: str | None = Field(None, description="A rule or condition; or else give `parts`.")
    parts: list[FormPart] = Field([], max_length=50)
    joint: drafts.Joint = "and"
    text_ids: list[int] = Field([], max_length=20, description="Texts to check it on.")


class RuleFile(BaseModel):
    file: FileStorage


class GroupChoice(BaseModel):
    offset: int = Field(0, ge=0, le=10**9, description="0 for the best group, 1 for the next…")


class SavedRule(Reply):
    id: int
    rule: str
    verdict: str
    enabled: bool


class Imported(Reply):
    rules: int


class Written(Reply):
    condition: str


class Forms(Reply):
    forms: list[drafts.Form]


def permitted(rule: str) -> str:
    """Matches would tell an invited expert what is in columns that she is not shown."""
    if not caller().is_owner and drafts.reads_columns(rule):
        raise Forbidden("Only the project's owner can write rules about other columns.")
    return rule


def _saved(known: KnownRule) -> SavedRule:
    return SavedRule(
        id=known.id, rule=str(known.rule), verdict=known.verdict, enabled=known.enabled
    )


@routes.on("get", "/rules")
def list_rules(query: Paging) -> Page[RuleRow]:
    """Every rule with its coverage, overlap, conflicts, precision and agreement with labels."""
    return Page.of(rule_report(project()), query.offset, query.limit)


@routes.on("post", "/rules")
def add_rule(body: OwnRule) -> SavedRule:
    """Add a rule outside any budget. Without a verdict, one that is known stays as it is."""
    return _saved(
        project().rules.add(body.rule, body.verdict, seconds=body.seconds, label=body.chosen)
    )


@routes.on("patch", "/rules/<int:id>")
def change_rule(path: ById, body: RuleChange) -> SavedRule:
    """Edit a rule, change its verdict, or switch it on or off. An edited rule gets a new id."""
    known = project().rules.edit(path.id, body.rule, body.verdict, label=body.chosen)
    return _saved(known if body.enabled is None else project().rules.switch(known.id, body.enabled))


@routes.on("delete", "/rules/<int:id>")
def remove_rule(path: ById) -> None:
    """Forget a rule and its verdict."""
    project().rules.remove(path.id)


@routes.on("post", "/rules/import")
@takes_file
def import_rules(form: RuleFile) -> Imported:
    """Add all the rules in a file or, if any is faulty, none."""
    with received(form.file) as (file, name):
        return Imported(rules=project().rules.load(file, name))


@routes.on("post", "/rules/preview", Who.EXPERTS)
def preview_rule(body: Trial) -> drafts.Draft:
    """What a rule would match. Nothing is saved."""
    parts = [drafts.Part(**dict(part)) for part in body.parts]
    rule = drafts.assemble(project(), parts, body.joint) if body.rule is None else body.rule
    return drafts.try_rule(project(), permitted(rule), body.chosen, body.text_ids)


@routes.on("post", "/rules/text", Who.EXPERTS)
def write_out_rule(body: Trial) -> Written:
    """The text that `parts` stand for, whether it is a sound condition or not."""
    return Written(
        condition=drafts.as_text([drafts.Part(**dict(p)) for p in body.parts], body.joint)
    )


@routes.on("get", "/rules/forms", Who.EXPERTS)
def list_forms() -> Forms:
    """The kinds of condition that a preview's `parts` can have, in plain words."""
    return Forms(forms=drafts.forms(project(), caller().is_owner))


@routes.on("get", "/group", Who.EXPERTS)
def get_group(query: GroupChoice) -> TextGroup:
    """Up to five similar texts that are worth a rule, with suggestions for what they share."""
    return describe_group(project(), project().group(query.offset))
