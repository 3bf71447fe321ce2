"""Full-text search, which needs no model and no index."""

import pytest

import interval
from interval import review

TEXTS = [
    "Le CAFÉ est fermé",
    "two cafeterias and a party",
    "我的信用卡被扣了两次",
    "وصلَ الطَّرد متأخرا",
    "great 👍🏽 thanks",
    "modern art & design",
    "prime",
    "minister of prime time",
    "the Prime  Minister's well-known 100% plan",
    " ",
    "prime",
]


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search") / "project"
    with interval.Project.create(folder, TEXTS, language="en") as project:
        yield review.Explorer(project)
        assert project.status().indexed == 0


@pytest.mark.parametrize(
    ("query", "marks"),
    [
        ("cafe", {0: ["CAFÉ"], 1: ["cafeterias"]}),
        ('"cafe\u0301"', {0: ["CAFÉ"]}),
        ("信用卡", {2: ["信用卡"]}),
        ("طرد", {3: ["الطَّرد"]}),
        ("متاخرا", {3: ["متأخرا"]}),
        ("👍", {4: ["👍🏽"]}),
        ("art", {5: ["art"]}),
        ("amp", {}),
        ("prime minister", {7: ["minister", "prime"], 8: ["Prime", "Minister"]}),
        ("“prime minister”", {8: ["Prime  Minister"]}),
        ("well-kno 100%", {8: ["well-known", "100%"]}),
        ('"fermé', {0: ["fermé"]}),
        (".* OR NEAR(", {}),
    ],
)
def test_finds_and_marks(explorer, query, marks):
    found = explorer.search(query).items
    assert {row.text_id: [text for text, on in row.excerpt if on] for row in found} == marks
    assert all("".join(text for text, _ in row.excerpt) == TEXTS[row.text_id] for row in found)


def test_a_phrase_does_not_run_from_one_text_into_the_next(explorer):
    for following in ["le", "two", "great", "modern", "minister", "the"]:
        assert 6 not in [row.text_id for row in explorer.search(f'"prime {following}"').items]


def test_pages_list_each_distinct_text_once_in_the_files_order(explorer):
    page = explorer.search(offset=5, limit=3)
    assert page.total == 9 and not page.partial
    assert [(row.text_id, row.repeats) for row in page.items] == [(5, 1), (6, 2), (7, 1)]
    with pytest.raises(interval.IntervalError, match="offset"):
        explorer.search(offset=-1)
