"""Finding classes among the topics, and later finding the ones that are missing."""

import shutil
from collections import Counter

import pytest

from interval import IntervalError, Project, review


@pytest.fixture
def pile(indexed, tickets, tmp_path):
    """A project on the tickets that has no classes."""

    def make(**options):
        project = Project.create(tmp_path / "pile", tickets.texts, **options)
        shutil.copytree(indexed / "cache" / "features", tmp_path / "pile" / "cache" / "features")
        return project

    return make


def by_class(topics, tickets):
    found = {}
    for topic in topics:
        gold = Counter(tickets.gold[tickets.texts[row]] for row in topic.text_ids)
        found.setdefault(gold.most_common(1)[0][0], []).append(topic)
    return found


def test_a_pile_is_split_without_any_slow_model(tickets, tmp_path):
    with Project.create(tmp_path / "p", [*tickets.texts, " "]) as project:
        topics = project.topics()
        assert project.status().indexed == 0
    sizes = [topic.size for topic in topics]
    assert sizes == sorted((len(topic.text_ids) for topic in topics), reverse=True)
    assert sorted(row for topic in topics for row in topic.text_ids) == list(range(61))
    assert by_class(topics, tickets).keys() == tickets.classes.keys()
    for topic in topics:
        assert topic.examples == [tickets.texts[row] for row in topic.example_ids]
        assert {topic.id, *topic.example_ids} <= set(topic.text_ids)
        assert any(topic.phrases[0] in tickets.texts[row].lower() for row in topic.text_ids)
    assert Project.open(tmp_path / "p").topics() == topics


@pytest.mark.parametrize("texts", [["one"], ["a", "b"], ["?", "!", "…"], ["same"] * 40])
def test_even_a_tiny_pile_has_a_named_topic(texts, tmp_path):
    with Project.create(tmp_path / "p", texts, language="en") as project:
        (topic,) = project.topics()
        assert topic.name and topic.size == len(texts)
        assert sum(each.size for each in project.topics(count=5)) == len(texts)


def test_topics_become_described_classes_with_examples(pile, tickets):
    with pile() as project:
        chosen = by_class(project.topics(count=12), tickets)
        ignored = chosen.pop("shipping")
        project.name_topics(chosen, ignore=ignored)
        assert (project.classes, project.status().catch_all) == (
            ["billing", "other", "outage"],
            "other",
        )
        billing = project.log.state().classes.named("billing").description
        assert all(topic.phrases[0] in billing for topic in chosen["billing"])
        for label, topics in [*chosen.items(), ("other", ignored)]:
            assert {project.labels[row] for topic in topics for row in topic.example_ids} == {label}
        texts = ["I want my money back", "nothing will load", "where is my parcel"]
        assert project.predict(texts) == ["billing", "outage", "other"]
        assert project.topics(count=12) == []  # what she ignored is not offered again
        project.take_back(review.history(project).items[0].id)


def test_a_wrong_choice_changes_nothing_and_her_own_label_holds(pile):
    with pile(classes=["a", "b"]) as project:
        first, second, *_ = project.topics(missing=False)
        for chosen, message in [
            ({"new": first, "a": first}, "two classes"),
            ({"new": [first, "billing"]}, "not a topic"),
            ({"new": first, " ": second}, "empty"),
        ]:
            with pytest.raises(IntervalError, match=message):
                project.name_topics(chosen)
        assert (project.classes, project.labels) == (["a", "b"], {})
        project.label(first.example_ids[0], "b")
        project.name_topics({"A": first})
        assert [project.labels[row] for row in first.example_ids] == ["b", "a", "a", "a"]
        with pytest.raises(IntervalError, match="from 1 to 200"):
            project.topics(count=0)


def test_a_tag_from_a_topic_says_nothing_of_other_tags(pile, tickets):
    with pile(multi_label=True) as project:
        chosen = by_class(project.topics(count=12), tickets)
        ignored = chosen.pop("shipping")[0]
        project.name_topics(chosen, ignore=ignored)
        assert project.classes == ["billing", "outage"]
        assert {row: project.labels[row] for row in ignored.example_ids} == dict.fromkeys(
            ignored.example_ids, []
        )
        assert project.labels.keys() <= set(ignored.text_ids)
        assert "billing" in project.predict(["please refund my card"])[0]


@pytest.mark.parametrize("other, fit", [({}, "none"), ({"other": "anything else"}, "catch-all")])
def test_a_group_that_lacks_a_class_is_offered_later(pile, tickets, other, fit):
    classes = {name: tickets.classes[name] for name in ("billing", "outage")} | other
    with pile(classes=classes) as project:
        for row in range(0, 60 if other else 40, 5):
            label = tickets.gold[tickets.texts[row]]
            project.label(row, label if label in classes else "other")
        offered = project.topics()
        assert by_class(offered, tickets).keys() == {"shipping"}
        assert {topic.fit for topic in offered} == {fit}
        assert len(project.topics(missing=False)) > len(offered)
