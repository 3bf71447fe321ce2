import time

import pytest

from interval import IntervalError, Project
from interval.store import sessions


def teach(session, gold):
    asked = []
    for query in session:
        asked.append(query)
        if query.kind == "instance":
            session.answer(query, label=gold[query.text])
        else:
            session.answer(query, verdict="usually")
    return asked


def first_rule(session, gold):
    while (query := session.next()).kind != "rule":
        session.answer(query, label=gold[query.text])
    return query


@pytest.mark.parametrize("rule_cost", [1 / 3, 1, 3])
def test_the_budget_is_spent_and_never_passed(project, tickets, rule_cost):
    session = project.session(budget=12, rule_cost=rule_cost, min_rules=2)
    asked = teach(session, tickets.gold)
    assert session.spent == pytest.approx(sum(query.cost for query in asked))
    assert 11 < session.spent <= 12
    assert sum(query.kind == "rule" for query in asked) >= 2


def test_nothing_is_asked_twice(project, tickets):
    asked = teach(project.session(40, min_rules=6), tickets.gold)
    asked += teach(project.session(45), tickets.gold)
    asked += teach(project.session(99, rules=False), tickets.gold)
    assert sorted(q.text for q in asked if q.kind == "instance") == sorted(tickets.gold)
    covered = [tuple(project.matches(q.rule)) for q in asked if q.kind == "rule"]
    assert len(set(covered)) == len(covered) >= 6


def test_a_rule_follows_the_label_just_given_and_shows_its_matches(project, tickets):
    query = first_rule(project.session(30, min_rules=15), tickets.gold)
    matches = project.matches(query.rule)
    assert query.text_id in matches
    assert query.label == project.labels[query.text_id] == query.rule.label
    assert query.coverage == len(matches)
    assert set(query.example_ids) <= set(matches)
    assert query.examples == [project.text(i) for i in query.example_ids]


def test_beta_and_rules_off(project, tickets):
    kinds = "".join(
        q.kind[0] for q in teach(project.session(12, beta=1, min_rules=12), tickets.gold)
    )
    assert "r" in kinds and "rr" not in kinds
    assert {q.kind for q in teach(project.session(8, rules=False), tickets.gold)} == {"instance"}


def test_a_rule_can_be_given_another_class_edited_or_rejected(project, tickets):
    session = project.session(30, min_rules=15)
    query = first_rule(session, tickets.gold)
    other = next(name for name in project.classes if name != query.label)
    session.answer(query, verdict="always", label=other)
    assert [rule.label for rule in project.rules] == [other]
    session.undo()
    session.answer(query, verdict="usually", rule='ngram("late") -> shipping')
    assert list(map(str, project.rules)) == ['ngram("late") -> shipping']
    session.undo()
    session.answer(query, verdict="no")
    assert (project.status().rules, project.status().rejected_rules) == (0, 1)


def test_skip_undo_and_repeats(project):
    session = project.session(2, rules=False)
    skipped = session.next()
    assert session.next() == skipped
    session.skip(skipped)
    query = session.next()
    assert query.text != skipped.text and session.spent == 0
    session.answer(query, label="outage")
    session.answer(query, label="outage")
    assert session.spent == 1
    with pytest.raises(IntervalError, match="another answer"):
        session.answer(query, label="billing")
    session.undo(query)
    session.undo(query)
    assert (session.spent, project.labels, session.next()) == (0, {}, query)
    session.undo()
    assert session.next() == skipped
    with pytest.raises(IntervalError, match="nothing to undo"):
        session.undo()


def test_a_bad_answer_costs_nothing(project):
    session = project.session(2)
    query = session.next()
    for bad in ({"label": "nope"}, {"verdict": "always"}, {}):
        with pytest.raises(IntervalError):
            session.answer(query, **bad)
    with pytest.raises(IntervalError, match="no query"):
        project.session(2).answer(query, label="outage")
    assert (session.spent, session.next()) == (0, query)


@pytest.mark.parametrize(
    "options",
    [
        *({"budget": bad} for bad in (0, -1, "ten", True, float("nan"), float("inf"), 10**400)),
        {"rule_cost": 0},
        {"minutes": -1},
        {"beta": 1.5},
        {"recipe": "best"},
        {"expert": " "},
        {"bugdet": 3},
    ],
)
def test_bad_options_are_refused(project, options):
    with pytest.raises(IntervalError):
        project.session(**options)


def test_minutes_run_from_the_first_query(project, monkeypatch):
    session = project.session(minutes=2)
    query, later = session.next(), time.time() + 121
    monkeypatch.setattr(time, "time", lambda: later)
    session.answer(query, label="outage")  # an answer to a query on show is never lost
    assert (session.spent, session.next()) == (1, None)


def test_a_session_resumes_after_a_restart(project):
    session = project.session(3)
    session.answer(session.next(), label="outage")
    resumed = Project.open(project.folder).resume(session.id)
    assert (resumed.spent, resumed.next()) == (1, session.next())


def test_the_same_seed_asks_the_same(project, indexed, tickets, tmp_path):
    project.backup(tmp_path / "twin")
    with Project.open(tmp_path / "twin") as twin:
        runs = [teach(p.session(10, min_rules=2), tickets.gold) for p in (project, twin)]
    assert runs[0] == runs[1]


def test_experts_get_different_queries_until_one_is_abandoned(project, monkeypatch):
    first, second = (project.session(5, expert=name) for name in ("first", "second"))
    taken = first.next()
    assert second.next().text != taken.text
    monkeypatch.setattr(sessions, "LEASE_SECONDS", 0)
    assert project.session(5, expert="third").next().text == taken.text


def test_overlap_lets_two_vote_and_the_owner_settle(project):
    first = project.session(1, expert="first")
    first.answer(query := first.next(), label="outage")
    second = project.session(1, expert="second", overlap=1)
    second.answer(again := second.next(), label="billing")
    assert again.text_id == query.text_id
    doc = project.current.snapshot().corpus.doc(query.text_id)
    assert len(project.log.state().standing(doc)) == 2
    project.label(query.text_id, "outage")
    assert len(project.log.state().standing(doc)) == 1
    assert project.labels[query.text_id] == "outage"


def test_audit_labels_score_the_model_and_do_not_teach_it(project, tickets):
    before = project.predict_proba(tickets.texts)
    audited = {q.text for q in teach(project.session(20, audit=True), tickets.gold)}
    assert project.labels == {}
    assert project.predict_proba(tickets.texts) == pytest.approx(before)
    right = sum(project.predict([text]) == [tickets.gold[text]] for text in audited)
    accuracy = project.audit().accuracy
    assert (accuracy.right, accuracy.total) == (right, 20)
    assert accuracy.low < accuracy.value <= accuracy.high
    assert not audited & {q.text for q in teach(project.session(99, rules=False), tickets.gold)}


def test_a_callable_expert_is_marked_as_automatic(project, tickets):
    project.session(6).run(lambda q: tickets.gold[q.text] if q.kind == "instance" else "no")
    assert set(project.to_frame("polars")["source"]) == {"automatic", "model"}


def test_a_loop_that_never_answers_is_stopped(project):
    with pytest.raises(IntervalError, match="Answer or skip"):
        list(project.session(3))
