"""The teaching loop and the history of answers, over the API."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from interval.store import sessions


def reply_to(query, gold):
    given = {"label": gold[query["text"]]} if query["kind"] == "instance" else {"verdict": "no"}
    return {"query_id": query["id"], **given}


def test_the_loop_ends_with_204_and_a_repeat_is_free(api, tickets):
    session, kinds = api.start(budget=8, min_rules=2), []
    while query := api("GET", f"{session}/next"):
        assert api("GET", f"{session}/next")["id"] == query["id"]
        kinds.append(query["kind"])
        for _ in range(2):
            state = api("POST", f"{session}/answers", **reply_to(query, tickets.gold))
            assert state["spent"] == len(kinds)
        if query["kind"] == "instance":
            assert tickets.texts[query["text_id"]] == query["text"]
        else:
            assert query["rule"].startswith(query["condition"])
            assert query["sentence"][-1] == [query["label"], True]
            assert 0 < len(query["examples"]) <= min(5, query["coverage"])
    assert len(kinds) == 8 and set(kinds) == {"instance", "rule"}
    assert api("GET", session)["finished"]


def test_another_answer_conflicts_until_undone_and_undo_can_be_repeated(api):
    session = api.start(budget=5, rules=False)
    first = api("GET", f"{session}/next")["id"]
    api("POST", f"{session}/answers", query_id=first, label="billing")
    second = api("GET", f"{session}/next")["id"]
    api("POST", f"{session}/answers", query_id=second, label="billing")
    api("POST", f"{session}/answers", 409, query_id=second, label="outage")
    for _ in range(2):
        assert api("POST", f"{session}/undo", query_id=second)["last"]["query_id"] == first
    assert api("GET", f"{session}/next")["id"] == second
    assert api("POST", f"{session}/skips", query_id=second)["spent"] == 1


def test_a_written_rule_is_charged_once_and_keeps_the_open_query(api):
    session = api.start(budget=2)
    query = api("GET", f"{session}/next")
    rule = {"rule": 'ngram("refund")', "label": "billing", "seconds": 4.5}
    for _ in range(2):
        assert api("POST", f"{session}/rules", **rule)["spent"] == 1
    assert api("GET", "rules")["items"][0]["seconds"] == 4.5
    assert api("POST", f"{session}/undo")["spent"] == 0
    assert api("GET", "rules")["total"] == 0
    assert api("GET", f"{session}/next")["id"] == query["id"]


def test_a_budget_in_minutes_runs_out(api, app):
    session = api.start(minutes=1)
    assert 0 < api("GET", f"{session}/next")["session"]["seconds_left"] <= 60
    store = app.extensions["interval"].project.store
    store.write("UPDATE sessions SET started = started - 61")
    api("GET", f"{session}/next", 204)
    api("POST", f"{session}/rules", 409, rule='ngram("refund") -> billing')


def test_an_abandoned_query_returns_to_the_queue(api, monkeypatch):
    def first_text(expert):
        return api("GET", f"{api.start(budget=1, audit=True, expert=expert)}/next")["text_id"]

    abandoned = first_text("first")
    assert first_text("second") != abandoned
    monkeypatch.setattr(sessions, "LEASE_SECONDS", -1)
    assert first_text("third") == abandoned


def test_overlap_leads_to_a_disagreement_that_the_owner_settles(api):
    asked = []
    for expert, label, overlap in [("first", "billing", 0), ("second", "outage", 1)]:
        invited = api.invite(expert, budget=1, overlap=overlap)
        asked.append(query := invited("GET", f"{invited.session}/next"))
        invited("POST", f"{invited.session}/answers", query_id=query["id"], label=label)
    (split,) = api("GET", "disagreements")["items"]
    assert split["text_id"] == asked[0]["text_id"] == asked[1]["text_id"]
    assert [vote["expert"] for vote in split["votes"]] == ["first", "second"]
    api("PUT", f"texts/{split['text_id']}/label", label="billing")
    assert api("GET", "disagreements")["total"] == 0
    assert [a["overruled"] for a in api("GET", "answers")["items"]] == [False, True, False]


@pytest.mark.parametrize("audit", [False, True])
def test_a_past_answer_is_changed_for_free_and_keeps_its_kind(api, audit):
    session = api.start(budget=1, audit=audit)
    query = api("GET", f"{session}/next")
    old = api("POST", f"{session}/answers", query_id=query["id"], label="billing")["last"]
    api("PATCH", f"answers/{old['id']}", 422, verdict="no")
    new = api("PATCH", f"answers/{old['id']}", label="outage")
    assert api("GET", "answers")["items"] == [new]
    assert (new["kind"], new["label"]) == ("audit" if audit else "label", "outage")
    assert api("GET", "status")["labels"] == (not audit)
    assert api("GET", session)["spent"] == 1
    api("PATCH", f"answers/{old['id']}", 404, label="shipping")
    api("DELETE", f"answers/{new['id']}")
    assert api("GET", session)["spent"] == 0


def test_twenty_experts_at_once(serving, folder, tickets):
    def work(expert):
        texts = []
        while query := expert("GET", f"{expert.session}/next"):
            for _ in range(2):
                expert("POST", f"{expert.session}/answers", **reply_to(query, tickets.gold))
            texts.append(query["rule"] or query["text"])
        return texts

    with serving("serve", folder) as owner, ThreadPoolExecutor(20) as threads:
        experts = [owner.invite(f"expert {n}", budget=2) for n in range(20)]
        asked = [text for texts in threads.map(work, experts) for text in texts]
        spent = [each["session"]["spent"] for each in owner("GET", "invitations")["items"]]
        assert owner("GET", "answers")["total"] == len(asked) == len(set(asked)) == 40
    assert spent == [2] * 20
