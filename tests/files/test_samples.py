"""The sample texts and rule packs that ship with the package."""

import json

import pytest

from interval.files import read_table, read_text
from interval.packs import PACKS, SAMPLES
from interval.rules import parse_rule

CLASSES = set(json.loads(read_text(SAMPLES / "classes.json")))


def test_the_tickets_are_distinct_and_in_the_described_classes():
    table = read_table(SAMPLES / "tickets.csv")
    assert table.columns == ["text", "label"]
    assert len(set(table.column("text"))) == len(table) == 500
    assert set(table.column("label")) == CLASSES


@pytest.mark.parametrize(
    ("pack", "classes"),
    [("support", CLASSES), ("spam", {"spam", "ham"}), ("sentiment", {"positive", "negative"})],
)
def test_a_pack_parses_and_covers_its_classes(pack, classes):
    lines = read_text(PACKS / f"{pack}.txt").splitlines()
    assert {parse_rule(line).label for line in lines if line and line[0] != "#"} == classes
