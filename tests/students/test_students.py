import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from interval import tuning
from interval.students.training import lessons, train_head
from interval.task import ONE_CLASS, one_hot, softmax
from interval.teachers.posterior import bayesian
from interval.teachers.regression import regress
from tests.planted import World


def test_the_fit_agrees_with_scikit_learn(monkeypatch):
    monkeypatch.setattr(tuning, "PENALTY", 1.0)
    rng = np.random.default_rng(0)
    dense = rng.standard_normal((300, 5), np.float32)
    terms = sparse.csr_array(rng.random((300, 8)) < 0.2, dtype=np.float32)
    both = np.hstack([dense, terms.toarray(), np.ones((300, 1))])
    labels = (both @ rng.standard_normal((14, 3)) + rng.gumbel(size=(300, 3))).argmax(1)
    weights = rng.random(300, np.float32) + 0.5
    ours = np.vstack(regress(ONE_CLASS, dense, terms, one_hot(labels, 3), weights))
    theirs = LogisticRegression(fit_intercept=False, tol=1e-6).fit(both, labels, weights)
    np.testing.assert_allclose(softmax(both @ ours), theirs.predict_proba(both), atol=0.03)


@pytest.mark.parametrize("tiny", [False, True])
def test_a_student_classifies_texts_that_it_was_not_taught(tiny):
    world = World(800, marked=0.9)
    seen, evidence = world.pool.head(500), world.evidence(range(20))
    words_alone = (
        (lambda docs: (seen.pieces.take(docs), np.zeros((len(docs), 0), "f4"))) if tiny else None
    )
    head = train_head(seen, evidence, bayesian(seen, evidence), words_alone)
    logits = head.logits(world.pool.pieces, world.pool.embedding[:, : len(head.dense)])
    assert (logits.argmax(1) == world.gold)[500:].mean() > 0.9
    assert len(head.dense) == (0 if tiny else 24)
    assert {a.dtype.name for a in (head.dense, head.scales, head.terms, head.bias)} == {"float32"}


def test_lessons_are_bounded_and_keep_the_experts_labels(monkeypatch):
    monkeypatch.setattr(tuning, "STUDENT_TEXTS", 50)
    world = World()
    evidence = world.evidence([399, 3, 7], labels=[0, 1, 1])
    docs, targets, weights = lessons(world.pool, evidence, bayesian(world.pool, evidence))
    assert len(set(docs)) == len(docs) == 50
    given = dict(zip(docs[weights > 1].tolist(), targets[weights > 1].tolist(), strict=True))
    assert given == {399: [1, 0], 3: [0, 1], 7: [0, 1]}


def test_finetuning_changes_the_encoder_and_still_fits(project, tickets):
    for row in range(0, 60, 5):
        project.label(row, tickets.gold[tickets.texts[row]])
    tuned, plain = project.model("finetune"), project.model()
    right = [
        a == tickets.gold[t]
        for a, t in zip(tuned.predict(tickets.texts), tickets.texts, strict=True)
    ]
    assert np.mean(right) > 0.95
    before, after = (m.reader.embed(["was"], exact=True) for m in (plain, tuned))
    assert not np.allclose(before, after, atol=1e-5)
