"""The topic encoder reads the sample alone, and the first question does not wait for it."""

import numpy as np

from interval import tuning
from interval.features.cache import FeatureCache
from interval.features.families import TOPIC
from interval.features.hub import ModelRef
from interval.features.settings import Settings

SETTINGS = Settings("en", ModelRef("first"), None, None, topic_encoder=ModelRef("second"))


def wanted(folder, size):
    return FeatureCache(folder, [f"text {doc}" for doc in range(size)], SETTINGS).wanted()


def test_it_comes_after_the_first_texts_and_ends_with_the_sample(tmp_path):
    pairs = wanted(tmp_path, 20_000)
    topical = [chunk for chunk, family in pairs if family == TOPIC]
    assert [chunk.start for chunk in topical] == [0, *(chunk.stop for chunk in topical[:-1])]
    assert topical[-1].start < tuning.SAMPLE <= topical[-1].stop
    families = np.array([family for _, family in pairs])
    assert (families == TOPIC).argmax() > (families == "embedding").argmax()


def test_a_small_project_does_without_it(tmp_path):
    assert TOPIC not in dict(map(reversed, wanted(tmp_path, 150)))


def test_whoever_names_an_encoder_gets_no_other(tmp_path):
    default = Settings.choose(["The parcel is late."], "en")
    assert default.topic_encoder
    assert Settings.choose([], "en", default.encoder.name).topic_encoder is None
    assert default.changed(topic_encoder="none").topic_encoder is None
