"""Uploads, rules, classes, downloads and prediction, over the API."""

import csv
import io
import json
import zipfile

import pytest

import interval
from interval import files

TWO_PROSE_COLUMNS = (
    "asked,replied,tag\n"
    "where has my parcel gone,it left the depot today,007\n"
    "why was I charged twice,we will refund you now,billing\n"
)


def post_file(api, path, content, name="texts.csv", **options):
    data = {"file": (io.BytesIO(content.encode()), name), "options": json.dumps(options)}
    return api.send("POST", path, data=data)


def test_a_preview_leaves_an_unclear_column_to_the_user(make_app, tmp_path):
    api = make_app(tmp_path / "new").api
    preview = post_file(api, "files/preview", TWO_PROSE_COLUMNS).json
    assert (preview["rows"], preview["text_columns"]) == (2, [])
    chosen = {"text_columns": ["asked"], "label_column": "tag"}
    preview = post_file(api, "files/preview", TWO_PROSE_COLUMNS, **chosen).json
    assert (preview["text_columns"], preview["classes"]) == (["asked"], ["007", "billing"])
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("content", "names", "said"),
    [
        ("", ["a", "b"], "'texts.csv' is empty"),
        ("text\nsome words here\n", ["a", "a"], "repeats"),
        ("text\nsome words here\n", ["a"], "at least two"),
        (TWO_PROSE_COLUMNS, ["a", "b"], "'asked', 'replied'"),
    ],
)
def test_a_faulty_upload_leaves_no_project(make_app, tmp_path, content, names, said):
    api = make_app(tmp_path / "new").api
    reply = post_file(api, "project", content, classes=[{"name": name} for name in names])
    assert reply.status_code == 422 and said in reply.json["error"]["message"]
    assert not (tmp_path / "new").exists()
    api("GET", "status", 409)


def test_an_upload_never_replaces_the_project(api):
    assert post_file(api, "project", "text\nsome words here\n").status_code == 409


def test_added_texts_are_searchable_before_they_are_indexed(api, app, monkeypatch):
    monkeypatch.setattr(app.extensions["interval"].project.current.indexer, "start", lambda: None)
    added = post_file(api, "project/texts", "text\nthe zebra ate it\n")
    assert added.json == {"first_id": 61, "texts": 1}
    (found,) = api("GET", "texts?q=zebra")["items"]
    assert (found["text_id"], found["predicted"]) == (61, None)
    monkeypatch.undo()
    assert "the zebra ate it," in api.send("GET", "downloads/labels?format=csv").text


def test_rules_are_edited_switched_exported_and_imported(api):
    added = api("POST", "rules", rule='ngram("refund") -> outage')
    edited = api("PATCH", f"rules/{added['id']}", label="billing")
    assert [r["rule"] for r in api("GET", "rules")["items"]] == ['ngram("refund") -> billing']
    exported = api.send("GET", "downloads/rules").text
    assert not api("PATCH", f"rules/{edited['id']}", enabled=False)["enabled"]
    assert api("GET", "status")["rules"] == 0
    assert post_file(api, "rules/import", exported, "rules.txt").json == {"rules": 1}
    assert api("GET", "status")["rules"] == 0
    refused = post_file(api, "rules/import", "ngram(\n", "rules.txt")
    assert refused.status_code == 422 and "Line 1" in refused.json["error"]["message"]


def test_classes_change_without_losing_an_answer(api):
    api("PUT", "texts/0/label", label="billing")
    api("POST", "rules", rule='ngram("refund") -> billing')
    api("POST", "classes", name="money/cash")
    ids = {each["name"]: each["id"] for each in api("GET", "classes")["items"]}
    api("POST", f"classes/{ids['billing']}/merge", into="money/cash")
    api("PATCH", f"classes/{ids['money/cash']}", name="money")
    api("PATCH", f"classes/{ids['billing']}", 404, name="gone")
    (page,) = api("GET", "classes?offset=2&limit=1")["items"]
    assert (page["name"], page["labels"], page["rules"]) == ("money", 1, 1)
    assert api("GET", "texts?predicted=money")["total"] > 0


def test_the_labelled_file_comes_in_three_formats(api, tickets, tmp_path):
    api("PUT", "texts/1/label", label="shipping")
    for format in ("csv", "xlsx", "jsonl"):
        (file := tmp_path / f"out.{format}").write_bytes(
            api.send("GET", f"downloads/labels?format={format}").data
        )
        table = files.read_table(file)
        assert table.columns == ["text", "label", "confidence", "source"]
        assert table.column("text") == tickets.texts
        assert table.column("source")[:2] == ["model", "expert"]
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert rows[1]["label"] == "shipping"


def test_a_downloaded_model_is_served_without_its_project(api, make_app, tmp_path):
    texts = ["I was charged twice", "where is my parcel", ""]
    expected = api("POST", "predict", texts=texts)
    zipfile.ZipFile(io.BytesIO(api.send("GET", "downloads/model").data)).extractall(tmp_path)
    labels = [each["label"] for each in expected["predictions"]]
    assert interval.load(tmp_path / "model").predict(texts) == labels
    alone = make_app(tmp_path / "model")
    assert [p["label"] for p in alone.api("POST", "predict", texts=texts)["predictions"]] == labels
    assert alone.api("POST", "predict", texts=[]) == {
        "predictions": [],
        "unchecked": [],
        "shift": None,
    }
    paths = set(alone.api("GET", "openapi.json")["paths"])
    served = ("health", "openapi.json", "predict", "explain", "evaluate")
    assert paths == {f"/api/{name}" for name in served}
    assert alone.test_client().post("/api/predict", json={"texts": texts}).status_code == 401


def test_rules_bind_and_are_explained_by_a_served_model(api, make_app, tmp_path):
    post_file(api, "project/texts", "text,channel\nwhy was I charged twice,vip\n")
    api("POST", "rules", rule='column("channel", "vip") -> shipping', verdict="always")
    api("POST", "rules", rule='ngram("zebra")', class_id=1, verdict="always")
    zipfile.ZipFile(io.BytesIO(api.send("GET", "downloads/model").data)).extractall(tmp_path)
    texts = ["refund my payment", "refund my zebra", "refund my payment"]
    for served in (api, make_app(tmp_path / "model").api):
        reply = served("POST", "predict", texts=texts, columns={"channel": ["VIP", None, "web"]})
        decided = [(each["label"], each["source"]) for each in reply["predictions"]]
        assert decided == [("shipping", "rule"), ("outage", "rule"), ("billing", "model")]
        assert served("POST", "predict", texts=texts)["unchecked"] == ["channel"]
        served("POST", "predict", 422, texts=texts, columns={"other": [1, 2, 3]})
        assert served("POST", "explain", text=texts[1])["rule"] == 'ngram("zebra") -> outage'


def test_an_invited_expert_cannot_probe_other_columns(api):
    post_file(api, "project/texts", "text,salary\nwhy was I charged twice,90\n")
    expert, rule = api.invite("guest", budget=2), 'column("salary") > 50 -> billing'
    assert api("POST", "rules/preview", rule=rule)["coverage"] == 1
    assert "salary" not in str(expert("GET", "rules/forms"))
    parts = [{"form": "column:>", "value": "50", "column": "salary"}]
    expert("POST", "rules/preview", 403, parts=parts)
    expert("POST", f"{expert.session}/rules", 403, rule=rule)
