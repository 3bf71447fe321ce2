import copy
import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest

from interval import IntervalError, Project


def test_the_student_is_a_scikit_learn_classifier(project, tickets):
    from sklearn.base import is_classifier
    from sklearn.metrics import classification_report, log_loss
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    project.rename_class("billing", "zbilling")  # so that sorted order is not the order given
    frame = pandas.DataFrame({"body": list(tickets.gold), "other": 1})
    gold = [label.replace("billing", "zbilling") for label in tickets.gold.values()]
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows[["body"]]), project.model())
    assert is_classifier(pipeline.fit(frame, gold))
    assert list(pipeline.classes_) == project.classes == ["outage", "shipping", "zbilling"]
    assert log_loss(gold, pipeline.predict_proba(frame)) < 0.9
    report = classification_report(gold, pipeline.predict(frame), output_dict=True)
    assert report["accuracy"] == pipeline.score(frame, gold) > 0.8
    assert cross_val_score(pipeline, frame, gold, cv=2, scoring="f1_macro").min() > 0.7


@pytest.mark.parametrize("kind", ["pandas", "polars", "datasets"])
def test_frames_go_in_and_out(project, tmp_path, kind):
    frame = project.to_frame(kind)
    assert project.predict(frame["text"]) == list(frame["label"])
    with pytest.warns(UserWarning, match="61 rows .* guesses"):
        again = Project.create(tmp_path / "again", frame, label_column="label")
    assert (again.labels, again.status().guesses) == ({}, 60)


@pytest.mark.parametrize("student", ["default", "tiny"])
def test_a_model_is_copied_and_compared_as_in_scikit_learn(project, tickets, student):
    model, gold = project.model(student), np.array([tickets.gold[text] for text in tickets.texts])
    predicted = model.predict(tickets.texts)
    for other in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert other.predict(tickets.texts) == predicted
    mask = predicted == "billing"
    assert (
        mask.tolist()
        == [label == "billing" for label in predicted]
        == list(~(predicted != "billing"))
    )
    assert set(predicted[mask]) == {"billing"} and predicted.shape == (61,)
    right = predicted == gold
    assert model.score(tickets.texts, gold, sample_weight=right) == 1


def test_functions_see_columns_and_numbered_classes_as_in_snorkel(tmp_path):
    rows = "".join(f"text number {n},{n},{n % 5 or ''},train,Big News,00{n}\n" for n in range(12))
    (file := tmp_path / "a.csv").write_text("text,label,stars,split,title,zip\n" + rows)
    with Project.create(tmp_path / "p", file, label_column="label", language="en") as project:

        def votes(function):
            return list(project.check_function(function).values())

        assert votes(lambda x: 2) == ["2"] * 12
        assert votes(lambda x: 11 if x.stars > 3 else -1) == [
            "11" if n % 5 == 4 else None for n in range(12)
        ]
        assert (
            votes(lambda x: len(x.split()) + (x.split == "train") + x.title.count("N"))
            == ["5"] * 12
        )
        assert votes(lambda x: x.zip.count("0"))[1] == "2"
        project.add_function(lambda x: 10 if x.title().startswith("Text") else -1, "ten")
        assert set(project.vote_matrix().flat) == {10}


def test_snorkel_functions_vote_as_in_snorkel(project, tickets):
    from snorkel.labeling import LFAnalysis, PandasLFApplier, labeling_function
    from snorkel.labeling.model import LabelModel
    from snorkel.preprocess import preprocessor

    @preprocessor(memoize=True)
    def lowered(x):
        x.lowered = x.text.lower()
        return x

    @labeling_function()
    def money(x):
        return 0 if "refund" in x.text else -1

    @labeling_function(pre=[lowered])
    def trouble(x):
        return 1 if "down" in x.lowered else 2 if "parcel" in x.lowered else -1

    @labeling_function(resources={"words": ["late", "track"]})
    def slow(x, words):
        return 2 if any(word in x["text"] for word in words) else -1

    functions = [money, trouble, slow]
    for function in functions:
        project.add_function(function)
    theirs = PandasLFApplier(functions).apply(pandas.DataFrame({"text": tickets.texts}), False)
    ours = Project.open(project.folder).vote_matrix()
    np.testing.assert_array_equal(ours, theirs)
    assert LFAnalysis(ours).label_coverage() > 0.5
    model = LabelModel(3, verbose=False)
    model.fit(ours, n_epochs=5, seed=0, progress_bar=False)
    assert model.predict_proba(ours).shape == (61, 3)


def test_a_function_is_replaced_by_name_and_a_failing_one_adds_nothing(project):
    project.add_function(lambda text: "billing" if "refund" in text else None, "mine")
    project.add_function(lambda text: "outage" if "503" in text else None, "mine")
    with pytest.raises(IntervalError, match="failed on text"):
        project.add_function(lambda text: 1 / 0, "mine")
    (rule,) = project.rules
    assert (rule.label, project.matches(rule)) == ("outage", project.matches('ngram("503")'))


def test_displays_escape_users_text(tmp_path):
    texts = [f"<script>alert({number})</script> is here" for number in range(8)]
    with Project.create(tmp_path / "p", texts, ["<i>", "b"], language="en") as project:
        project.add_rule('ngram("<script>") -> "<i>"')
        for shown in (project.session(1).next(), project.group(), project.rules):
            assert "&lt;script&gt;" in shown._repr_html_()
            assert "<script" not in shown._repr_html_() and "<i>" not in shown._repr_html_()


def test_the_notebook_runs(tmp_path, sample_features):
    import nbformat
    from nbclient import execute

    notebook = nbformat.read(Path(__file__).parents[2] / "docs" / "write-a-function.ipynb", 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(sample_features[1]))
    outputs = [o for cell in execute(notebook, cwd=tmp_path).cells for o in cell.get("outputs", [])]
    assert any("Which rule covers" in o.get("data", {}).get("text/html", "") for o in outputs)
    assert "function(" in outputs[-1]["data"]["text/html"]
