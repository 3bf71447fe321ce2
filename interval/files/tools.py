"""The records that Label Studio, Prodigy and doccano export and import."""

from collections.abc import Callable, Iterator
from typing import Any

from interval.files.table import unused

Record = dict[str, Any]


def _dicts(items: Any) -> list[Record]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _renamed(rest: Record, *reserved: str) -> Record:
    return {unused(f"{n}_original", rest) if n in reserved else n: v for n, v in rest.items()}


def _plain(text: Any, chosen: list[Any], rest: Record) -> Record:
    """A text has one class here. Several leave it unlabelled, and are kept in `labels`."""
    distinct = [label for at, label in enumerate(chosen) if label not in chosen[:at]]
    record = {"text": text, "label": distinct[0] if len(distinct) == 1 else None}
    if len(distinct) > 1:
        record["labels"] = distinct
    return record | _renamed(rest, *record)


def _without(record: Record, *names: str) -> Record:
    return {name: value for name, value in record.items() if name not in names}


def _choices(annotation: Record) -> Iterator[Any]:
    for result in _dicts(annotation.get("result")):
        value = result.get("value")
        if isinstance(value, dict) and isinstance(value.get("choices"), list):
            yield from value["choices"]


def _from_label_studio(task: Record) -> Record:
    data = task["data"]
    done = _dicts(task.get("annotations") or task.get("completions"))
    done = [annotation for annotation in done if not annotation.get("was_cancelled")]
    done = [annotation for annotation in done if annotation.get("ground_truth")] or done
    chosen = [choice for annotation in done for choice in _choices(annotation)]
    rest = ({"id": task["id"]} if "id" in task else {}) | data
    # Each project names its own fields. Among several, text_columns chooses.
    field = next(iter(data)) if len(data) == 1 else "text"
    if field not in data:
        return _without(_plain(None, chosen, rest), "text")
    return _plain(data[field], chosen, _without(rest, field))


def _from_prodigy(task: Record) -> Record:
    rest = _without(task, "text", "accept", "options")
    if task["answer"] != "accept":
        return _plain(task["text"], [], rest)
    if isinstance(task.get("accept"), list):
        return _plain(task["text"], task["accept"], rest)
    return _plain(task["text"], [task.get("label")], _without(rest, "label"))


def flatten(record: Record) -> Record:
    """A tool's record with plain `text` and `label` fields. Any other record is unchanged."""
    if isinstance(record.get("data"), dict):
        annotated = not record.keys().isdisjoint(("annotations", "completions", "predictions"))
        if annotated or (record.keys() <= {"id", "data"} and "text" in record["data"]):
            return _from_label_studio(record)
    answered = "text" in record and record.get("answer") in ("accept", "reject", "ignore")
    if answered and not record.keys().isdisjoint(("_task_hash", "label", "accept")):
        return _from_prodigy(record)
    if isinstance(record.get("label"), list):
        # doccano called the text "data" before it called it "text".
        for name in ("text", "data"):
            if isinstance(record.get(name), str) and not any(
                isinstance(label, list | dict) for label in record["label"]
            ):
                return _plain(record[name], record["label"], _without(record, name, "label"))
    return record


def _to_label_studio(text: str, label: str, rest: Record) -> Record:
    value = {"choices": [label]}
    result = {"from_name": "label", "to_name": "text", "type": "choices", "value": value}
    data = {"text": text, **_renamed(rest, "text")}
    return {"data": data, "annotations": [{"result": [result]}] if label else []}


def _to_prodigy(text: str, label: str, rest: Record) -> Record:
    answer = {"label": label, "answer": "accept"} if label else {}
    return {"text": text, **answer, "meta": rest}


def _to_doccano(text: str, label: str, rest: Record) -> Record:
    return {"text": text, "label": [label] if label else [], **_renamed(rest, "text", "label")}


# Each takes a text, its label or "", and the row's other cells.
TOOLS: dict[str, Callable[[str, str, Record], Record]] = {
    "label-studio": _to_label_studio,
    "prodigy": _to_prodigy,
    "doccano": _to_doccano,
}
