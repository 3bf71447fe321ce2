from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interval import IntervalError
from interval.rules import parse_condition
from interval.rules.cells import SIGNS, holding, number
from interval.rules.wording import describe


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[
            (" 4 ", "4"),
            ("−2.50", "-2.5"),
            ("1e3", "1000"),
            ("$1,234.50", "1234.5"),
            ("3,5", "3.5"),
        ],
        *[("1.234,5 €", "1234.5"), ("1\u00a0234", "1234"), ("1,234,567", "1234567"), ("４", "4")],
        *[("", None), ("n/a", None), ("nan", None), ("-inf", "-Infinity")],
    ],
)
def test_numbers_as_people_write_them(cell, value):
    assert number(cell, "price") == (value and Decimal(value))


@pytest.mark.parametrize("cell", ["1,234", "4 of 5", "2024-01-02"])
def test_an_unclear_number_is_named(cell):
    with pytest.raises(IntervalError, match=f"'price'.*{cell}"):
        number(cell, "price")


@given(st.sampled_from(list(SIGNS)), st.integers(-99, 99), st.lists(st.integers(-99, 99)))
def test_comparisons_agree_with_python(sign, bound, values):
    condition = parse_condition(f'column("n"){sign}{bound}')
    assert str(condition) == f'column("n") {sign} {bound}'
    assert holding(condition, list(map(str, values))).tolist() == [
        SIGNS[sign](v, bound) for v in values
    ]


def test_equality_ignores_case_and_spacing_but_keeps_codes_apart():
    assert holding(
        parse_condition('column("c", "Key account")'), ["key  ACCOUNT ", "key"]
    ).tolist() == [True, False]
    assert holding(parse_condition('column("c", 7)'), ["7", "7.0", "007"]).tolist() == [
        True,
        True,
        False,
    ]
    assert holding(parse_condition('column("c", "")'), [" ", "x"]).tolist() == [True, False]


@pytest.mark.parametrize(
    "source", ['column("a")', 'column("a", "b") > 1', 'ngram("a") > 1', 'column("a") > x']
)
def test_a_faulty_comparison_is_refused(source):
    with pytest.raises(IntervalError, match="number"):
        parse_condition(source)


def test_plain_words():
    said = describe(parse_condition('column("stars") <= 2 and not column("channel", "vip")'), {})
    assert "".join(text for text, _ in said) == (
        "have at most 2 in the column stars and do not have vip in the column channel"
    )
