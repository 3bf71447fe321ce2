import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from interval import IntervalError, limits
from interval.rules import And, Not, Or, Predicate, Rule, parse_condition, parse_rule
from interval.text.words import words

DESIGNED = [
    'ngram("prime minister") -> World',
    'starts("how many") -> numeric',
    'entity(CARDINAL) and prompt(asks_for, "information") -> spam',
    'regex("check.*out") and not ngram("song") -> spam',
    '(ngram("refund") or ngram("invoice")) and pos(NUM) -> "Billing question"',
    'like("my card was charged twice") -> billing',
]
printable = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1)
awkward = st.text("ab\"\\' ()->“”\n", min_size=1)
predicates = st.builds(
    Predicate,
    st.sampled_from(["ngram", "starts", "like"]),
    st.tuples((printable | awkward).filter(words)),
)
conditions = st.recursive(
    predicates,
    lambda inner: (
        st.builds(Not, inner)
        | st.builds(And, st.tuples(inner, inner))
        | st.builds(Or, st.tuples(inner, inner, inner))
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("text", DESIGNED)
def test_prints_as_written(text):
    assert str(parse_rule(text)) == text


@given(conditions, printable | awkward)
def test_any_rule_survives_its_text_form(condition, label):
    rule = Rule(condition, label)
    assert parse_rule(str(rule)) == rule


PIECES = [
    *"()\",'\\ “”",
    "->",
    "and",
    "or",
    "not",
    "ngram",
    "regex",
    "prompt",
    "entity",
    "x",
    '"a"',
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join))
@example('regex("\\")')
@example('ngram("\ud800") -> a')
@example("ngram(“a\\”) -> b")
@example('prompt("a b", "c") -> d')
def test_any_input_parses_or_is_refused_in_one_line(source):
    try:
        condition = parse_condition(source)
    except IntervalError as error:
        assert "\n" not in str(error)
    else:
        assert parse_condition(str(condition)) == condition


def test_and_binds_tighter_than_or():
    a, b, c = (Predicate("ngram", (word,)) for word in "abc")
    assert parse_condition('ngram("a") or not ngram("b") and ngram("c")') == Or(
        (a, And((Not(b), c)))
    )


def test_spelling_and_order_do_not_make_a_new_condition():
    one = parse_condition('ngram("Café  Noir") and entity(money)')
    assert one.key == parse_condition("entity(MONEY) AND ngram(“cafe\u0301 noir”)").key


def test_backslashes_in_patterns_need_no_doubling():
    assert parse_condition(r'regex("\d+\.\d")').args == (r"\d+\.\d",)


@pytest.mark.parametrize(
    ("source", "position", "named"),
    [
        ('ngram("a" -> x', 10, "')'"),
        ('ngram("a") and ngarm("b") -> x', 15, "ngram"),
        ('ngram("a) -> x', 6, "never closed"),
        ('ngram("a")', 10, "class is missing"),
        ('regex("(?<=a)b") -> x', 0, "look-around"),
        ("entity(MONY) -> x", 0, "MONEY"),
        ('ngram(" ") -> x', 0, "nothing to look for"),
    ],
)
def test_a_fault_is_pointed_at(source, position, named):
    with pytest.raises(IntervalError) as caught:
        parse_rule(source)
    assert caught.value.position == position
    assert named in str(caught.value)


def test_all_faults_are_reported_together():
    with pytest.raises(IntervalError, match="'foo'.*'BAR'"):
        parse_rule('foo("a") or entity(BAR) -> x')


@pytest.mark.parametrize(
    "source",
    [
        "not " * 900 + 'ngram("a")',
        "(" * 100_000,
        f'ngram("{"a" * limits.RULE_CHARACTERS}")',
        '(ngram("a") and ' * 30 + 'ngram("a")' + ")" * 30,
    ],
)
def test_rules_past_the_limits_are_refused(source):
    with pytest.raises(IntervalError, match="limit"):
        parse_condition(source)
