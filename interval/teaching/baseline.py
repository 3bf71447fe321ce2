"""Which of a project's texts count as taught, for saying how others differ from them."""

import numpy as np

from interval import tuning
from interval.features.encoder import Encoder
from interval.students.familiar import Familiar
from interval.students.shift import Baseline, Tally
from interval.teaching.jobs import one_core
from interval.teaching.training import Trained, fair_rows
from interval.vectors import unit


def taught_docs(now: Trained) -> np.ndarray:
    """A sample of the first batch, and of the later texts that lie near a label among them. Adding
    a file teaches nothing, though the student is trained on its own guesses about it."""
    corpus, rng = now.corpus, np.random.default_rng(0)
    first = corpus.docs_of(corpus.batches[:1])
    docs = np.flatnonzero((first & ~corpus.blank)[: len(now.pool)])[: tuning.SAMPLE]
    if labelled := [doc for doc in sorted(now.state.labels) if not first[doc]]:
        later = rng.permutation(np.flatnonzero(~first & ~corpus.blank))[: tuning.DRAWN]
        labels = rng.permutation(labelled)[: tuning.DRAWN]
        vectors, anchors = (now.pool.encoded(each)[1] for each in (later, labels))
        nearness = unit(anchors - vectors.mean(0)) @ unit(vectors - vectors.mean(0)).T
        nearest = np.argsort(-nearness)[:, : 1 + int(tuning.LABEL_REACH * len(later))]
        docs = np.append(docs, later[np.unique(nearest)])
    return rng.permutation(docs)


def baseline(now: Trained) -> Baseline:
    docs, model = taught_docs(now), now.model
    shared = model.reads_with(now.pool.encoder)
    counted = np.isin(np.arange(len(now.corpus)), docs)
    seen = Tally().count(now.decide(fair_rows(now, tuning.SAMPLE, counted), False).labels)

    def fit() -> Familiar:
        assert isinstance(model.reader, Encoder)
        if shared:
            vectors = now.pool.encoded(docs)[1]
        else:
            vectors = model.reader.embed(now.corpus.read(docs.tolist()))
        with one_core:
            return Familiar.of(vectors)

    familiar = None
    if isinstance(model.reader, Encoder) and len(docs) >= tuning.FEWEST_FAMILIAR:
        familiar = now.pool.latest("familiar", docs.tobytes(), fit) if shared else fit()
    return Baseline(seen.texts, {name: seen.classes[name] for name in model.classes}, familiar)
