"""The rule report, the explorer, drafts, doubts and progress, against what was planted."""

import re

import pytest

import interval
from interval import review
from interval.review import drafts
from interval.review.learning_curve import Point, hint


def teach(project, tickets, ids):
    for text_id in ids:
        project.label(text_id, tickets.gold[tickets.texts[text_id]])


def test_the_rule_report_equals_counting_by_hand(project, tickets):
    rules = [("my", "billing"), ("refund", "billing"), ("parcel", "shipping"), ("the", "outage")]
    for word, label in rules:
        project.add_rule(f'ngram("{word}") -> {label}')
    project.rules.switch(project.rules.add('ngram("again") -> outage').id, False)
    teach(project, tickets, range(0, 60, 3))
    report = {row.condition: row for row in review.rule_report(project)}
    matched = {w: {t for t in tickets.gold if w in re.findall(r"\w+", t.lower())} for w, _ in rules}
    labelled = {tickets.texts[text_id] for text_id in project.labels}
    for word, label in rules:
        row, own = report[f'ngram("{word}")'], matched[word]
        others = set().union(*(matched[w] for w, _ in rules if w != word))
        rivals = set().union(*(matched[w] for w, theirs in rules if theirs != label))
        assert row.coverage == sum(text in own for text in tickets.texts)
        assert row.overlap == pytest.approx(len(own & others) / len(own))
        assert row.conflicts == pytest.approx(len(own & rivals) / len(own))
        assert row.labelled == len(own & labelled)
        assert row.agreeing == sum(tickets.gold[text] == label for text in own & labelled)
        assert row.precision.low < row.precision.value < row.precision.high
    assert report['ngram("the")'].contradicted and not report['ngram("refund")'].contradicted
    assert not report['ngram("again")'].contradicted
    assert report['ngram("the")'].precision.value < report['ngram("refund")'].precision.value


def test_filters_agree_with_the_model(project, tickets):
    teach(project, tickets, [0, 20, 40])
    explorer, texts = review.Explorer(project), tickets.texts[:60]
    predicted = project.predict(texts)
    found = explorer.search(predicted="Outage", limit=100).items
    assert [row.text_id for row in found] == [n for n in range(60) if predicted[n] == "outage"]
    sure = [row.confidence for row in explorer.search(order="least_sure", limit=100).items]
    assert sure == sorted(sure)
    assert sure == pytest.approx(sorted(project.predict_proba(texts).max(1)), abs=0.03)
    cut = (sure[0] + sure[-1]) / 2
    assert explorer.search(max_confidence=cut).total == sum(value <= cut for value in sure)
    assert [row.text_id for row in explorer.search(labelled=True).items] == [0, 20, 40]
    assert explorer.search("urgent", rule='ngram("refund")', labelled=False).total == 2
    nearest = explorer.search(similar_to=45, limit=3).items
    assert all("courier" in tickets.texts[row.text_id] for row in nearest)
    project.rename_class("outage", "down")
    assert explorer.search(predicted="down").total == len(found)


def test_an_explanation_has_the_rules_that_fired_and_the_nearest_labels(project, tickets):
    teach(project, tickets, [0, 20, 45, 46])
    project.add_rule('ngram("courier") -> shipping')
    project.add_rule('ngram("refund") -> billing')
    why = review.Explorer(project).explain(45)
    assert why.predicted == why.label == project.predict([why.text])[0] == "shipping"
    assert [rule.label for rule in why.rules] == ["shipping"]
    assert [text for text, on in why.marked if on] == ["courier"]
    assert why.nearest[0].text_id == 46 and len(why.nearest) == 3


@pytest.mark.parametrize(
    "condition",
    [
        r'ngram("say \"hi\"") and not starts("hello") and regex("\d+")',
        'entity(MONEY) or prompt(topic, "money") or like("a late parcel")',
    ],
)
def test_a_rule_goes_through_the_form_unchanged(project, condition):
    draft = drafts.try_rule(project, condition)
    assert drafts.assemble(project, draft.parts, draft.joint) == condition


def test_a_draft_is_checked_on_given_texts(project):
    rule = '(ngram("refund") or ngram("card")) and not starts("urgent") -> BILLING'
    draft = drafts.try_rule(project, rule, text_ids=[0, 2, 20])
    assert (draft.label, draft.parts, draft.coverage) == ("billing", None, 13)
    assert [text.matches for text in draft.checked] == [True, False, False]
    with pytest.raises(interval.IntervalError, match="Unknown form"):
        drafts.assemble(project, [drafts.Part(form="function", value="x")])


def test_a_slip_is_doubted_until_it_is_confirmed(project, tickets):
    teach(project, tickets, range(0, 60, 2))
    assert review.doubted_labels(project).total == 0
    project.label(47, "billing")
    (doubt,) = review.doubted_labels(project).items
    assert (doubt.text_id, doubt.label, doubt.suggested) == (47, "billing", "shipping")
    project.label(47, "billing")
    assert review.doubted_labels(project).total == 0


def test_progress_replays_the_answers(project, tickets):
    assert review.progress(project).hint.stage == "early"
    teach(project, tickets, range(0, 60, 5))
    earlier = review.progress(project)
    project.add_rule('ngram("refund") -> billing')
    teach(project, tickets, [*range(1, 60, 5), *range(2, 60, 5)])
    audit = project.session(2, audit=True)
    audit.run(lambda query: tickets.gold[query.text])
    now = review.progress(project)
    assert [point.answers for point in now.points] == [0, 10, 20, 30, 37]
    assert now.points[:2] == earlier.points[:2]
    assert [point.coverage for point in now.points] == pytest.approx([0, 0, 1 / 6, 1 / 6, 1 / 6])
    assert now.points[-1].shares == pytest.approx([1 / 3] * 3)
    project.session(20, rules=False).run(lambda query: tickets.gold[query.text])
    assert (now.hint.stage, review.progress(project).hint.stage) == ("unproven", "settled")
    project.add_texts(["the chair is broken"], batch="March")
    assert "since “March” was added" in review.progress(project).hint.text


def test_stopping_needs_two_quiet_steps_of_hard_questions_and_enough_of_every_class():
    def stage(last=0, before=0, of_a_class=0, scarce=(), asked=20):
        recent = [Point(0, [], 0, last, 0), Point(0, [], 0, before, of_a_class)]
        return hint(recent, 10, list(scarce), asked).stage

    assert stage() == "settled"
    assert stage(last=0.1) == stage(before=0.1) == stage(of_a_class=0.3) == "changing"
    assert (stage(scarce=["rare"]), stage(asked=10)) == ("missing", "unproven")
