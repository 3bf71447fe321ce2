"""Nothing stale or partial passes for current, and every label is learned."""

import shutil
import time

import numpy as np
import pytest

import interval
from interval import Project, review, tuning
from interval.features.chunks import Chunked
from interval.teaching import indexing

SMALL = {"prompt_model": None, "pipeline": None, "language": "en"}


def until(happened):
    deadline = time.monotonic() + 120  # only ever reached by a test that fails
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def early(tickets, tmp_path, monkeypatch):
    """A live project of 900 texts whose indexing has stopped after the first chunk. Only texts
    beyond that have labels, and those go against the descriptions."""
    texts = [f"{text} ({number})" for number in range(15) for text in tickets.gold]
    with Project.create(tmp_path / "p", texts, tickets.classes, **SMALL) as project:
        indexed = len(project.current.cache.pool())
        late = project.current.snapshot().corpus.first_row[indexed:][:150].tolist()
        shifted = {"billing": "outage", "outage": "shipping", "shipping": "billing"}
        for row in late:
            project.label(row, shifted[tickets.gold[texts[row].rpartition(" (")[0]]])
    monkeypatch.setattr(indexing.Indexer, "start", lambda _: None)
    with Project.open(tmp_path / "p", live=True) as project:
        assert project.status().indexed == indexed < 400
        yield project


@pytest.mark.parametrize("student", ["default", "tiny"])
def test_a_model_exported_early_has_learned_every_label(early, student, tmp_path):
    early.export(tmp_path / "model", student)
    labels = early.labels
    predicted = interval.load(tmp_path / "model").predict(list(map(early.text, labels)))
    assert np.mean(np.equal(predicted, list(labels.values()))) > 0.95
    assert "of the 900 distinct texts were read" in (tmp_path / "model/README.md").read_text()


def test_what_needs_no_model_is_exact_and_the_rest_says_so(early):
    words, meaning = (review.try_rule(early, rule) for rule in ('ngram("refund")', "entity(MONEY)"))
    assert (words.coverage, words.estimated, meaning.estimated) == (150, False, True)
    early.add_rule('ngram("refund") -> billing')
    assert [(r.coverage, r.estimated) for r in review.rule_report(early)] == [(150, False)]
    explorer = review.Explorer(early)
    assert (explorer.search("refund").total, explorer.search("refund").partial) == (150, False)
    assert explorer.search(order="least_sure").partial and review.progress(early).partial
    assert explorer.search(limit=900).stale  # some of them have no prediction yet


def test_training_follows_an_answer_unasked(folder):
    with Project.open(folder, live=True) as project, Project.open(folder) as elsewhere:
        until(lambda: not project.status().learning)
        for text_id in range(5):
            elsewhere.label(text_id, "outage")
        assert project.status().learning
        until(lambda: not project.status().learning)
        why = review.Explorer(project).explain(0)
        assert (why.predicted, why.stale) == ("outage", False)


def test_a_view_of_an_old_model_says_so(folder):
    with Project.open(folder, live=True) as project:
        explorer = review.Explorer(project)
        assert not explorer.explain(0).stale
        with project.current._overview._computing:  # as if training took long
            project.label(0, "outage")
            assert explorer.explain(0).stale and explorer.search().stale


def test_a_skip_or_an_audit_trains_nothing(project):
    model, session = project.model(), project.session(5, audit=True)
    session.skip(session.next())
    session.answer(session.next(), "billing")
    assert project.model() is model and project.audit().accuracy.total == 1


def test_a_wait_for_indexing_is_announced(folder, cli, tmp_path, capsys):
    shutil.rmtree(folder / "cache")
    assert "Waiting for indexing: 0 of 60" in cli("export", folder, tmp_path / "model").stderr
    with Project.open(folder) as project:
        project.predict(["a text"])
        assert capsys.readouterr().err == ""
        project.add_texts(["one more"])
        project.predict(["a text"])
        assert "Waiting for indexing" in capsys.readouterr().err


def test_indexing_starts_again_when_the_cache_is_deleted(tmp_path, monkeypatch):
    texts, save, saved = [f"ticket number {n} " * 20 for n in range(120)], Chunked.save, []
    deleted_at = []

    def deleting(cache, chunk, family, block):
        save(cache, chunk, family, block)
        if cache.texts is project.current.cache.texts:
            saved.append(chunk.start)
            if chunk.start and not deleted_at:
                deleted_at.append(len(saved))
                shutil.rmtree(project.folder / "cache")

    with Project.create(tmp_path / "p", texts, ["a", "b"], **SMALL) as project:
        monkeypatch.setattr(Chunked, "save", deleting)
        project.index()
        assert saved[deleted_at[0]] == 0 and project.status().indexed == 120


def test_texts_added_to_a_large_project(tickets, tmp_path, monkeypatch):
    """Large means past the teacher's sample. The chunks that were indexed are kept."""
    monkeypatch.setattr(tuning, "SAMPLE", 100)
    texts = [f"{text} ({number})" for number in range(10) for text in tickets.gold]
    added = [f"The zebra enclosure needs cleaning, day {number}" for number in range(12)]
    with Project.create(tmp_path / "p", texts, tickets.classes, **SMALL) as project:
        project.wait()
        project.label(3, "billing")
        ids = project.add_texts([*added, texts[3]], labels=["outage"] * 6 + [None] * 7)
        cache = project.current.cache
        assert {chunk for chunk, _ in cache.wanted()} <= set(cache.chunks[-2:])
        assert len(cache.chunks) > 3 and project.labels[ids[-1]] == "billing"
        assert project.matches('ngram("zebra")') == list(ids[:12])
        frame = project.to_frame("polars")[ids[6] : ids[12]]
        assert (set(frame["label"]), set(frame["source"])) == ({"outage"}, {"model"})


def test_a_change_of_encoder_keeps_every_answer(project, tickets, tmp_path):
    project.label(1, "billing")
    project.add_rule('like("my parcel is late") -> shipping')
    before = project.model()
    session = project.session(2, rules=False)
    query = session.next()
    project.configure(encoder="sentence-transformers/all-MiniLM-L6-v2")
    assert {family for _, family in project.current.cache.wanted()} == {"embedding"}
    session.answer(query, tickets.gold[query.text])
    project.export(tmp_path / "model")
    model = interval.load(tmp_path / "model")
    assert model.reader.prefix == "" and not np.allclose(model.head.dense, before.head.dense)
    assert np.mean(np.equal(model.predict(list(tickets.gold)), list(tickets.gold.values()))) > 0.9
    assert (project.labels[1], len(project.rules), session.spent) == ("billing", 1, 1)


def test_german_texts_get_the_multilingual_models(tmp_path):
    """The texts are model-written."""
    complaints = {
        "Rechnung": ["meine Rechnung ist zu hoch", "der Betrag wurde doppelt abgebucht"],
        "Versand": ["mein Paket ist nicht angekommen", "die Lieferung verspätet sich"],
    }
    frames = ["Guten Tag, {}.", "Schon wieder: {}!", "Bitte helfen Sie, {}.", "Achtung, {}"]
    gold = {f.format(c): name for name, own in complaints.items() for c in own for f in frames}
    with Project.create(tmp_path / "p", list(gold), list(complaints)) as project:
        status = project.status()
        assert (status.language, status.prompt_model) == ("de", "FacebookAI/xlm-roberta-base")
        assert "multilingual" in status.encoder
        project.session(4, rules=False).run(lambda query: gold[query.text])
        new = ["Ich habe zu viel bezahlt", "Wo bleibt meine Sendung?", "my parcel is late"]
        assert project.predict(new) == ["Rechnung", "Versand", "Versand"]
        pool = project.current.indexed().pool
        words = pool.bag("prompt", next(iter(pool.prompt_states)))
        assert len(words) == len(gold) and any(word.isalpha() for word in words.names)
