"""The log keeps what was said: settlements, verdicts and switches, through any later change."""

import pytest

from interval import IntervalError, Project, review
from interval.history.classes import ClassId

X = 'ngram("refund")'


def vote(project, expert, label, **options):
    session = project.session(1, expert, rules=False, **options)
    session.answer(query := session.next(), label)
    return query.text_id, session.answers[-1].id


def known(project):
    return [(str(k.rule), k.verdict, k.enabled) for k in project.rules.known]


def judged_by_the_teacher(project):
    evidence = project.current.fitted().fit.evidence
    return [(evidence.classes[j.label], j.verdict) for j in evidence.judgements]


def test_a_settlement_stands_and_is_not_asked_again(project):
    text_id, answer = vote(project, "first", "billing")
    late = project.session(1, "second", overlap=1)
    query = late.next()
    project.label(text_id, "outage")
    late.answer(query, "billing")
    project.change_answer(answer, "shipping", expert="first")
    project.add_texts([project.text(text_id)], labels=["billing"])
    assert query.text_id == text_id and project.labels[text_id] == "outage"
    assert project.session(1, "third", overlap=1).next().text_id != text_id
    assert review.disagreements(project).total == 0


def test_a_cleared_text_stays_clear_until_it_is_asked_again(project):
    text_id, answer = vote(project, "first", "billing")
    project.label(text_id, None)
    project.change_answer(answer, "shipping")
    assert project.labels == {}
    assert vote(project, "second", "outage")[0] == text_id
    assert project.labels[text_id] == "outage"


def test_clearing_a_text_removes_its_audit_label(project):
    project.label(vote(project, "first", "billing", audit=True)[0], None)
    assert project.status().audited == 0


def test_the_owners_change_is_shown_as_hers(project):
    project.change_answer(vote(project, "first", "billing")[1], "outage")
    (answer,) = review.history(project).items
    assert (answer.expert, answer.changed_by, answer.label) == ("first", "owner", "outage")


@pytest.mark.parametrize("other", ["no", "off"])
@pytest.mark.parametrize("merge", [("billing", "outage"), ("outage", "billing")])
def test_a_merge_keeps_the_accepted_rule(project, other, merge):
    project.rules.add(f"{X} -> billing", "usually")
    added = project.rules.add(f"{X} -> outage", "no" if other == "no" else "always")
    project.rules.switch(added.id, other == "no")
    project.merge_classes(*merge)
    assert known(project) == [(f"{X} -> {merge[1]}", "usually", True)]


def test_a_rejection_lapses_only_when_its_own_class_grows(project):
    project.add_class("returns"), project.add_class("other")
    project.rules.add('ngram("the") -> outage', "no")
    project.merge_classes("billing", "outage")
    project.rules.add(f"{X} -> outage", "no")
    project.merge_classes("returns", "other")
    assert judged_by_the_teacher(project) == [("outage", "no")]
    assert len(known(project)) == 2


def test_a_rule_that_is_off_stays_off(project, tmp_path):
    rules = project.rules
    rules.switch(rules.add(f"{X} -> billing").id, False)
    edited = rules.edit(rules.known[0].id, 'ngram("invoice") -> billing')
    rules.edit(edited.id, verdict="always")
    (tmp_path / "r.txt").write_text('Usually: ngram("Invoice") -> billing\n')
    rules.load(tmp_path / "r.txt")
    assert known(project) == [('ngram("Invoice") -> billing', "usually", False)]


def test_a_rule_that_is_off_stays_off_when_its_answer_is_changed(project):
    session = project.session(2)
    session.write(f"{X} -> billing")
    project.rules.switch(project.rules.known[0].id, False)
    changed = project.change_answer(session.answers[0].id, verdict="always")
    assert known(project) == [(f"{X} -> billing", "always", False)]
    project.change_answer(changed.id, "outage")
    assert known(project) == [(f"{X} -> outage", "always", False)]
    project.rules.edit(project.rules.known[0].id, verdict="usually")
    session.undo()
    assert known(project) == [(f"{X} -> outage", "usually", False)]


def test_a_function_added_again_keeps_its_switch(project):
    for _ in range(2):
        project.add_function(lambda text: "outage" if "down" in text else None, "mine")
        assert len(project.rules.known) == 1
        project.rules.switch(project.rules.known[0].id, False)
    project.add_function(lambda text: "outage", "mine")
    assert list(project.rules) == []


@pytest.mark.parametrize("verdict", ["always", "no"])
def test_writing_a_known_rule_changes_nothing(project, verdict):
    first, session = project.rules.add(f"{X} -> billing", verdict), project.session(2)
    project.rules.edit(first.id, first.rule)
    project.add_rule('ngram("REFUND") -> billing')
    if verdict == "no":
        with pytest.raises(IntervalError, match="known already.*rejected"):
            session.write(first.rule)
    else:
        session.write(first.rule)
    assert (project.rules.known, session.spent) == ([first], 0)


def test_an_id_follows_its_class_and_a_number_is_a_name(project):
    project.rename_class("billing", "money")
    project.add_class("billing"), project.add_class("0")
    project.label(1, ClassId(0)), project.label(2, 0)
    project.merge_classes("money", "outage")
    project.label(3, ClassId(0))
    assert project.labels == {1: "outage", 2: "0", 3: "outage"}


def test_only_rules_in_use_hold_on_to_the_prompt_model(project, tmp_path):
    rules = project.rules
    rejected = rules.add('prompt(topic, "money") -> outage', "no")
    used = rules.add('prompt(topic, "money") -> billing')
    with pytest.raises(IntervalError, match="in use. Switch it off"):
        project.configure(prompt_model="none")
    rules.switch(used.id, False)
    project.configure(prompt_model="none")
    assert [row.coverage for row in review.rule_report(project)] == [0, 0]
    assert project.session(1).next() and project.predict(["charged twice"]) == ["billing"]
    for revive in (
        lambda: rules.switch(used.id, True),
        lambda: rules.edit(rejected.id, None, "always"),
    ):
        with pytest.raises(IntervalError, match="template"):
            revive()
    rules.save(tmp_path / "r.txt")
    other = Project.create(tmp_path / "other", ["a b"], project.classes, prompt_model=None)
    assert other.rules.load(tmp_path / "r.txt") == 2
