"""The records that Label Studio, Prodigy and doccano export and import."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from interval.files.table import unused

Record = dict[Any, Any]
Label = str | list[str]
GUESSED = ("model", "rule", "automatic")  # the values of `source` for a class that no person gave


class Question(NamedTuple):
    """The field for the answers to one of Label Studio's questions. None of the data is in it."""

    name: str


def _dicts(items: Any) -> list[Record]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _renamed(rest: Record, *reserved: str) -> Record:
    return {unused(f"{n}_original", rest) if n in reserved else n: v for n, v in rest.items()}


def _without(record: Record, *names: str) -> Record:
    return {name: value for name, value in record.items() if name not in names}


def _cell(chosen: list[Any]) -> Any:
    return chosen[0] if len(chosen) == 1 else chosen or None


def _plain(text: Any, chosen: list[Any], rest: Record) -> Record:
    return {"text": text, "label": _cell(chosen)} | _renamed(rest, "text", "label")


def choices(value: Any) -> list[Any]:
    """The classes in one of Label Studio's answers. A taxonomy's is the end of its path."""
    if not isinstance(value, dict) or "start" in value:  # that is about a span, not the whole text
        return []
    given = value.get("choices") or value.get("taxonomy") or [value.get("rating")]
    listed = given if isinstance(given, list) else [given]
    return [c[-1] if isinstance(c, list) else c for c in listed if c not in (None, [])]


def _asked(result: Record) -> str:
    return str(result.get("from_name", "label"))


def _results(task: Record, kind: str) -> list[Record]:
    return [result for each in _dicts(task.get(kind)) for result in _dicts(each.get("result"))]


def _from_label_studio(task: Record) -> Record:
    """Annotations that disagree give no answer, and are listed in `labels`."""
    done = _dicts(task.get("annotations") or task.get("completions"))
    done = [annotation for annotation in done if not annotation.get("was_cancelled")]
    answers = defaultdict(list)
    for annotation in [each for each in done if each.get("ground_truth")] or done:
        for result in _dicts(annotation.get("result")):
            value = result.get("value")
            if (chosen := choices(value)) or value == {"choices": []}:
                answers[_asked(result)].append(chosen)
    # Each project names its own fields. Among several, text_columns chooses.
    data = task["data"] if len(task["data"]) != 1 else {"text": next(iter(task["data"].values()))}
    rest = _renamed(({"id": task["id"]} if "id" in task else {}) | data, "label")
    record: Record = {"text": rest.pop("text")} if "text" in rest else {}
    # A prediction is no answer, but shows that its question is asked.
    record |= {Question(_asked(result)): None for result in _results(task, "predictions")}
    for name, given in answers.items():
        agreed = len({frozenset(map(str, chosen)) for chosen in given}) == 1
        record[Question(name)] = (given[0] and _cell(given[0])) if agreed else None
        if not agreed:
            rest["labels"] = list(dict.fromkeys(str(each) for chosen in given for each in chosen))
    return record | rest


def _from_prodigy(task: Record) -> Record:
    rest, meta = _without(task, "text", "accept", "options"), task.get("meta")
    # Without a hash it has never been through Prodigy: it is one of our own exports.
    guessed = "_task_hash" not in task and isinstance(meta, dict) and meta.get("source") in GUESSED
    if task.get("answer") != "accept" or guessed:
        return _plain(task["text"], [], rest)
    if isinstance(task.get("accept"), list):
        options = (each for each in _dicts(task.get("options")) if str(each.get("id")).isdigit())
        named = {str(each["id"]): each.get("text", each["id"]) for each in options}
        plain = _plain(task["text"], [named.get(str(c), c) for c in task["accept"]], rest)
        return plain if task["accept"] else plain | {"label": []}  # none of the options
    return _plain(task["text"], [task.get("label")], _without(rest, "label"))


def flatten(record: Record) -> Record:
    """A tool's record with plain fields for its text and labels. Any other record is unchanged."""
    if isinstance(record.get("data"), dict):
        annotated = not record.keys().isdisjoint(("annotations", "completions", "predictions"))
        if annotated or (record.keys() <= {"id", "data"} and "text" in record["data"]):
            return _from_label_studio(record)
    if "text" in record and not record.keys().isdisjoint(("_task_hash", "label", "accept")):
        scored = isinstance(meta := record.get("meta"), dict) and meta.get("source") in GUESSED
        if scored or record.get("answer") in ("accept", "reject", "ignore"):
            return _from_prodigy(record)
    if isinstance(record.get("label"), list):
        # doccano called the text "data" before it called it "text".
        for name in ("text", "data"):
            if isinstance(record.get(name), str) and not any(
                isinstance(label, list | dict) for label in record["label"]
            ):
                return _plain(record[name], record["label"], _without(record, name, "label"))
    return record


# A guess goes where the tool keeps suggestions. Its `source` is left out wherever it would come
# back beside the label that a person then gives.


def _listed(label: Label) -> list[str]:
    return [label] * bool(label) if isinstance(label, str) else label


def _to_label_studio(text: str, label: Label, guessed: bool, rest: Record) -> Record:
    value = {"choices": _listed(label)}
    said = {
        "result": [{"from_name": "label", "to_name": "text", "type": "choices", "value": value}]
    }
    task = {"data": {"text": text, **_renamed(rest, "text")}, "annotations": [said] * (label != "")}
    if guessed:
        about = {"model_version": "interval", "score": rest.get("confidence")}
        task["data"] = _without(task["data"], "source")  # type: ignore[arg-type]
        task |= {"annotations": [], "predictions": [said | about]}
    return task


def _to_prodigy(text: str, label: Label, guessed: bool, rest: Record) -> Record:
    answer: Record = {"label" if isinstance(label, str) else "accept": label} if label != "" else {}
    answer |= {"answer": "accept"} if answer and not guessed else {}
    return {"text": text, **answer, "meta": rest | ({"source": "model"} | rest if guessed else {})}


def _to_doccano(text: str, label: Label, guessed: bool, rest: Record) -> Record:
    if guessed:
        label, rest = "", _renamed(_without(rest, "source"), "predicted") | {"predicted": label}
    return {"text": text, "label": _listed(label), **_renamed(rest, "text", "label")}


# Each takes a text, its label or "", whether that is a guess, and the row's other cells.
TOOLS: dict[str, Callable[[str, Label, bool, Record], Record]] = {
    "label-studio": _to_label_studio,
    "prodigy": _to_prodigy,
    "doccano": _to_doccano,
}
