"""Named batches: removing any of them, and which of them an audit stands for."""

import itertools
import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interval import IntervalError, Project, review

NEW = [f"the {thing} in room {n} is broken" for thing in ("chair", "lamp") for n in range(10)]


def audit(project, answer, budget, **options):
    for query in (session := project.session(budget, audit=True, **options)):
        session.answer(query, label=answer(query.text))
    return session


def test_each_batch_has_a_name_of_its_own(project):
    project.add_texts(["a"], batch=" March ")
    project.add_texts(["b", "c"])
    assert [(each.name, each.text_ids) for each in project.batches] == [
        ("texts", range(61)),
        ("March", range(61, 62)),
        ("texts (2)", range(62, 64)),
    ]
    with pytest.raises(IntervalError, match="called 'march' already"):
        project.add_texts(["d"], batch="march")
    with pytest.raises(IntervalError, match="Unknown batch 'Marhc'.*'March'"):
        project.remove_batch("Marhc")
    project.remove_batch(gone := project.batch("march").id)
    with pytest.raises(IntervalError, match="no batch"):  # a repeat must not take the next one
        project.remove_batch(gone)
    assert [project.text(row) for row in (61, 62)] == ["b", "c"]


@pytest.mark.filterwarnings("ignore::interval.errors.Notice")
def test_after_any_removals_the_project_is_as_if_those_files_had_never_come(indexed, tmp_path):
    clock = itertools.count()
    batch = st.lists(st.sampled_from(NEW[:8]), min_size=1, max_size=5)

    @given(st.lists(batch, min_size=1, max_size=4), st.randoms(use_true_random=False))
    @settings(max_examples=25)
    def check(added, rng):
        folder = tmp_path / str(next(clock))
        shutil.copytree(indexed, folder, ignore=shutil.ignore_patterns("cache"))
        with Project.open(folder) as project:
            kept = {"texts": list(map(project.text, range(61)))}
            for at, texts in enumerate(added):
                rows = [{"text": text, f"own {at}": 1, "from": str(at)} for text in texts]
                project.add_texts(rows, batch=str(at), guesses=["outage"] * len(rows))
                kept[str(at)] = texts
            said = {}
            for row in [*rng.sample(range(len(project)), 8), len(project) - 1]:
                project.label(row, said.setdefault(project.text(row), rng.choice(project.classes)))
            project.add_function(lambda text: "billing" if "1" in text else None, "ones")
            for name in rng.sample(list(kept), rng.randint(1, len(kept) - 1)):
                project.remove_batch(name)
                del kept[name]
            texts = [text for own in kept.values() for text in own]
            for opened in (project, Project.open(folder)):
                assert list(map(opened.text, range(len(opened)))) == texts
                assert opened.labels == {r: said[t] for r, t in enumerate(texts) if t in said}
                ones = [row for row, text in enumerate(texts) if "1" in text]
                assert not ones or opened.matches('function("ones", "billing")') == ones
                assert opened.status().guesses == len(set(texts) & set(NEW))
            own = [c for c in project.store.get("columns") if c.startswith("own")]
            assert own == [f"own {name}" for name in kept if name != "texts"]
            for name in kept.keys() - {"texts"}:
                rows = list(project.batch(name).text_ids)
                assert project.matches(f'column("from", "{name}")') == rows
                assert project.matches(f'column("own {name}") >= 1') == rows

    check()


def test_an_open_query_and_an_undo_follow_their_text_when_rows_move_up(project):
    project.add_texts(NEW[:10], batch="first")
    project.add_texts(NEW[10:], batch="second")
    doomed = project.session(5, "a", audit=True, batch="first")
    session = project.session(5, "b", audit=True, batch="second")
    lost, answered = doomed.next(), session.next()
    session.answer(answered, label="outage")
    shown = session.next()
    project.remove_batch("first")
    session.answer(shown, label="billing")
    session.undo(answered)
    (left,) = review.history(project).items
    assert (project.text(left.text_id), session.next().text) == (shown.text, answered.text)
    with pytest.raises(IntervalError, match="has been removed"):
        doomed.answer(lost, label="outage")
    assert doomed.next() is None


def test_a_column_that_a_rule_reads_is_not_removed_with_its_batch(project):
    project.add_texts([{"text": "hello", "tier": "gold"}], batch="tiers")
    project.add_rule('column("tier", "gold") -> billing', "always")
    with pytest.raises(IntervalError, match="column that only 'tiers' has"):
        project.remove_batch("tiers")
    assert len(project) == 62


def test_an_audit_is_out_of_date_until_it_covers_a_new_batch(project, tickets, tmp_path):
    audit(project, tickets.gold.get, 20)
    before = project.audit()
    assert (before.batches, before.texts, before.out_of_date) == (["texts"], 61, False)
    project.add_texts(NEW, batch="March")
    project.add_class("furniture", "about the weather")
    project.add_rule('ngram("room") -> outage', "always")  # so that the model gets them all wrong
    dated = project.audit()
    assert (dated.batches, dated.uncovered, dated.out_of_date) == (["texts"], ["March"], True)
    assert "says nothing about the 20 texts of “March”" in dated.scope
    assert "older than the class “furniture”" in dated.scope
    assert project.audit(batch="March").accuracy.total == 0
    project.export(tmp_path / "model", "tiny")
    assert "out of date" in (tmp_path / "model" / "README.md").read_text("utf-8")

    audit(project, lambda text: tickets.gold.get(text, "furniture"), 2)
    assert project.audit().out_of_date  # a stray label or two cannot stand for a batch
    session = audit(project, lambda _: "furniture", 12, batch="march")
    assert all(each.text_id >= 61 for each in review.history(project, session.id).items)
    whole, march, first = (project.audit(batch=name) for name in (None, "March", "texts"))
    assert (whole.texts, whole.out_of_date, march.accuracy.value) == (81, False, 0)
    # March has 12 of the labels or more, but only a quarter of the texts.
    assert whole.accuracy.value == pytest.approx(0.75 * first.accuracy.value, abs=0.08)
    project.remove_batch("March")
    assert (project.audit().batches, project.audit().out_of_date) == (["texts"], False)
    with pytest.raises(IntervalError, match="Only an audit"):
        project.session(batch="texts")


def test_a_batch_is_unlike_anything_taught_until_it_is_taught(project, tickets, tmp_path):
    project.add_texts(NEW, batch="March")
    project.export(tmp_path / "model")
    for shift in (review.shift(project, "March"), project.model().shift(NEW)):
        assert shift.shifted and shift.unlike.value > 0.9 and set(shift.examples) <= set(NEW)
    assert review.shift(project, "texts").shifted is False
    for row in random.Random(0).sample(range(61, 81), 16):
        project.label(row, "outage")
    taught = review.shift(project, "March")
    assert not taught.shifted
    assert (taught.shares[0].label, taught.shares[0].now) == ("outage", 1)
