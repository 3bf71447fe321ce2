import pytest

from interval import IntervalError, parse_rule
from interval.evaluation.expert import SimulatedExpert
from interval.teaching.queries import Query


@pytest.fixture
def gold(tickets):
    return [tickets.gold[text] for text in tickets.texts]


def about(rule, shown=()):
    return Query(1, "rule", 1, None, None, parse_rule(rule), example_ids=list(shown))


@pytest.mark.parametrize(
    ("rule", "graded", "plain"),
    [
        ('ngram("refund") -> billing', ("always", "billing"), ("usually", "billing")),
        ('ngram("refund") -> outage', ("always", "billing"), ("no",)),
        (
            'regex("refund|invoice|server") -> billing',
            ("usually", "billing"),
            ("usually", "billing"),
        ),
        ('regex("refund|server") -> billing', ("no",), ("no",)),
    ],
)
def test_verdicts_follow_the_true_precision(project, gold, rule, graded, plain):
    for recipe, expected in (("default", graded), ("interval", plain)):
        assert tuple(SimulatedExpert(project, gold, recipe)(about(rule)).values()) == expected


def test_a_rule_can_be_judged_from_its_examples_alone(project, gold):
    expert = SimulatedExpert(project, gold, from_examples=True)
    query = about('ngram("the") -> billing', project.matches('ngram("invoice")'))
    assert expert(query) == {"verdict": "always", "label": "billing"}


@pytest.mark.parametrize("noise", [0, 0.2, 1])
def test_the_stated_share_of_answers_is_wrong(project, gold, noise):
    expert = SimulatedExpert(project, gold, noise=noise)
    labels = [expert(Query(1, "instance", 1, 0, ""))["label"] != gold[0] for _ in range(200)]
    verdicts = [expert(about('ngram("refund") -> billing'))["verdict"] == "no" for _ in range(200)]
    assert [sum(labels) / 200, sum(verdicts) / 200] == pytest.approx([noise] * 2, abs=0.08)


def test_a_written_rule_is_right_and_covers_the_group(project, gold):
    rows = project.matches('ngram("parcel")')[3:8]
    rule = SimulatedExpert(project, gold, "saisho")(Query(1, "group", 1, 0, "", example_ids=rows))
    matches = project.matches(rule["rule"])
    assert set(rows) <= set(matches)
    assert {gold[row] for row in matches} == {rule["rule"].label} == {"shipping"}


def test_noise_must_be_a_share(project, gold):
    with pytest.raises(IntervalError, match="noise is 10"):
        SimulatedExpert(project, gold, noise=10)


def test_the_best_of_at_most_eight_rules_is_taken(project, gold):
    words = ["the", "invoice", "refund", *["my"] * 5]
    first, *others = (parse_rule(f'ngram("{word}") -> billing') for word in words)
    wide = parse_rule('regex("refund|invoice") -> billing')
    query = Query(1, "rule", 1, 0, "", first, alternatives=[*others, wide])
    assert SimulatedExpert(project, gold)(query) == {
        "verdict": "always",
        "label": "billing",
        "rule": others[1],
    }
