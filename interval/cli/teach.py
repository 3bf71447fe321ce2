"""`interval teach`: a session's queries in a terminal."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from interval.cli import common
from interval.cli.checking import show_audit
from interval.cli.common import given, say
from interval.errors import IntervalError

if TYPE_CHECKING:
    from interval import Project, Query, Rule, Session

_VERDICTS = {"a": "always", "y": "usually", "n": "no", "yes": "usually", "0": "none"}
_COMMANDS = "s skip, u undo, q quit"


def teach(
    project: common.ProjectFolder,
    budget: Annotated[
        float | None, Option(help="How many answers to ask for. [default: 100]")
    ] = None,
    minutes: Annotated[float | None, Option(help="Stop after this long.")] = None,
    expert: Annotated[str | None, Option(help="Your name.")] = None,
    recipe: Annotated[str | None, Option(help="default, interval or saisho.")] = None,
    rule_cost: Annotated[float | None, Option(help="A rule's cost, if a text's is 1.")] = None,
    rules: Annotated[bool, Option(help="Whether to ask about rules.")] = True,
    beta: Annotated[int | None, Option(help="The most rules to ask about per text.")] = None,
    audit: Annotated[
        bool, Option("--audit", help="Label random texts, to score the model.")
    ] = False,
    batch: common.BatchName = None,
    resume: Annotated[int | None, Option(help="Carry on with the session of this number.")] = None,
) -> None:
    """Answer queries in the terminal."""
    from interval.review import doubted_descriptions

    options = given(minutes=minutes, expert=expert, recipe=recipe, rule_cost=rule_cost, beta=beta)
    with common.open_project(project, live=True) as opened:
        if resume:
            session = opened.resume(resume)
        else:
            session = opened.session(budget, rules=rules, audit=audit, batch=batch, **options)
        with common.progress_bar("Reading the first texts"):
            session.next()
        while (query := session.next()) and _ask(opened, session, query):
            pass
        say("", f"Session {session.id}: {session.spent:g} spent. Every answer is saved.")
        if session.options.audit:
            show_audit(opened.audit(batch=session.options.batch))
        else:
            say(*(doubt.text for doubt in doubted_descriptions(opened)))


def _show_matches(rule: Any) -> None:
    sentence = "".join(text for text, _ in rule.sentence)
    say(f"{sentence} ({'about ' * rule.estimated}{rule.coverage:,} texts)")
    say(*(f"  - {common.bracketed(each.excerpt)}" for each in rule.examples))


def _alternative(query: "Query", reply: str) -> "Rule | None":
    """The one whose number the reply starts with."""
    numbered = {str(at): rule for at, rule in enumerate(query.alternatives, 2)}
    return numbered.get(reply.partition(" ")[0])


def _show(session: "Session", query: "Query", names: list[str]) -> None:
    of = f" of {session.budget:g}" if session.budget else ""
    say("", f"[{session.spent:g}{of} spent]")
    if query.preview:
        _show_matches(query.preview)
        always = "always" if query.preview.can_bind else "nearly always (it only guides)"
        say(f"a {always}, y usually, n no (add a class to change it); {_COMMANDS}")
        if query.alternatives:
            others = (f"{at} {rule.condition}" for at, rule in enumerate(query.alternatives, 2))
            say(f"Or did something else decide “{(query.text or '')[:300]}”? {', '.join(others)}")
            say("A number shows its matches, and '2 a' gives it a verdict; 0 none of these")
    elif query.kind == "group":
        say(*(f"  - {text[:300]}" for text in query.examples))
        say(f'Write a rule for these, like ngram("word") -> {names[0]}; {_COMMANDS}')
    else:
        choices = [f"{number} {name}" for number, name in _numbered(names).items()] or names
        say(query.text, *(f"{name}: {cell}" for name, cell in query.cells.items()))
        if query.classes.task.multi_label:
            likely = [choices[names.index(name)] for name in query.likely] or choices
            say(", ".join(likely))
            more = "? lists all; " * (len(likely) < len(choices))
            say(f"Every tag that it has, with commas between, or - for none; {more}{_COMMANDS}")
        else:
            say(f"{', '.join(choices)}; {_COMMANDS}")


def _numbered(names: list[str]) -> dict[str, str]:
    """Numbers to type for the classes, unless they could be taken for names."""
    if any(name.isdigit() for name in names):
        return {}
    return {str(number): name for number, name in enumerate(names, 1)}


def _ask(project: "Project", session: "Session", query: "Query") -> bool:
    """Put one query until it is dealt with. Returns whether to go on."""
    from interval.review import try_rule

    _show(session, query, names := query.classes.names)
    while True:
        try:
            reply = input("> ").strip()
        except EOFError:
            return False
        command = "" if query.kind == "instance" and reply in names else reply.lower()
        if command in ("q", "quit"):
            return False
        try:
            if command in ("s", "skip"):
                session.skip(query)
            elif command in ("u", "undo"):
                session.undo()
            elif command == "?":
                say(", ".join([f"{at} {name}" for at, name in _numbered(names).items()] or names))
                continue
            elif (other := _alternative(query, reply)) and reply.isdigit():
                _show_matches(try_rule(project, other))
                continue
            elif query.kind == "group" and not try_rule(project, reply).coverage:
                say("No text matches that rule. Write another.")
                continue
            else:
                _answer(session, query, reply, _numbered(names))
        except IntervalError as error:
            say(error)
        else:
            return True


def _answer(session: "Session", query: "Query", reply: str, numbered: dict[str, str]) -> None:
    def meant(typed: str) -> int:
        """The class that was on show, even if it has been renamed since."""
        return query.classes.named(numbered.get(typed, typed)).id

    if query.kind == "instance" and query.classes.task.multi_label:
        spaced = numbered and reply.replace(" ", "").isdigit()
        typed = [reply] if query.classes.find(reply) else reply.split(None if spaced else ",")
        session.answer(query, label=[meant(each.strip()) for each in typed if reply != "-"])
    elif query.kind == "instance":
        session.answer(query, label=meant(reply))
    elif query.kind == "group":
        session.answer(query, rule=reply)
    else:
        rule = _alternative(query, reply)
        verdict, _, label = (reply.partition(" ")[2] if rule else reply).partition(" ")
        other = meant(label.strip()) if label.strip() else None
        session.answer(query, other, _VERDICTS.get(verdict.lower(), verdict.lower()), rule)
