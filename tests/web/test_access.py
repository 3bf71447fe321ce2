"""Tokens, roles, cookies, hosts, headers and limits."""

import io
import re

import pytest

from interval import limits
from interval.errors import Unavailable
from interval.project import Project
from interval.web.pages import TABS

SCREENS = [screen for screens in TABS.values() for screen in screens]

# Spelt out, so that opening another route to experts takes a change here too.
FOR_EXPERTS = re.compile(
    r"\w+ /api/(sessions|answers).*|POST /api/rules/text"
    r"|GET /api/(status|classes|group|rules/forms)"
    r"|POST /api/rules/preview"
)
PUBLIC = {"GET /api/health", "GET /api/openapi.json"}


def api_routes(app):
    for rule in app.url_map.iter_rules():
        if rule.rule.startswith("/api/"):
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield method, rule.rule.replace("<int:id>", "1")


def signed_in(app, token):
    client = app.test_client()
    assert client.get(f"/?token={token}").status_code == 303
    return client


@pytest.mark.parametrize(
    "header", [{}, {"Authorization": "Bearer "}, {"Authorization": "Bearer é"}]
)
def test_everything_but_health_and_the_description_needs_a_token(app, header):
    client = app.test_client()
    for method, path in [*api_routes(app), *(("GET", screen.path) for screen in SCREENS)]:
        reply = client.open(path, method=method, headers=header)
        assert reply.status_code == (200 if f"{method} {path}" in PUBLIC else 401), path
        assert "tickets" not in reply.text
    assert client.get("/api/status?token=the-owners-token").status_code == 401


def test_experts_cannot_do_the_owners_actions(app, api):
    expert = api.invite("guest", budget=1)
    for method, path in api_routes(app):
        allowed = FOR_EXPERTS.fullmatch(f"{method} {path}") or f"{method} {path}" in PUBLIC
        assert (expert.send(method, path[5:]).status_code == 403) == (not allowed), path
    client = signed_in(app, expert.token)
    opened = [screen.name for screen in SCREENS if client.get(screen.path).status_code == 200]
    assert opened == ["teach", "write", "answers"]


def test_an_expert_has_one_session_and_cannot_pass_its_budget(api):
    other = api.start(budget=5)
    query = api("GET", f"{other}/next")
    answer = api("POST", f"{other}/answers", query_id=query["id"], label="billing")["last"]
    expert = api.invite("guest", budget=1)
    assert expert.start(budget=1000, expert="owner") == expert.session
    assert expert("GET", "sessions")["total"] == 1 and expert("GET", "answers")["total"] == 0
    expert("GET", f"{other}/next", 403)
    expert("POST", f"{other}/undo", 403)
    expert("PATCH", f"answers/{answer['id']}", 404, label="outage")
    expert("DELETE", f"answers/{answer['id']}", 404)
    expert("POST", f"{expert.session}/answers", 404, query_id=query["id"], label="outage")
    own = expert("GET", f"{expert.session}/next")
    expert("POST", f"{expert.session}/rules", rule='ngram("refund") -> billing')
    expert("POST", f"{expert.session}/rules", 409, rule='ngram("parcel") -> shipping')
    expert("POST", f"{expert.session}/answers", 409, query_id=own["id"], label="outage")
    expert("GET", f"{expert.start(budget=1000)}/next", 204)
    api("POST", "invitations", 422, expert=" Owner ")


def test_revoking_shuts_out_the_token_and_its_cookie_and_frees_the_query(app, api):
    expert = api.invite("guest", budget=1, audit=True)
    held, client = expert("GET", f"{expert.session}/next"), signed_in(app, expert.token)
    api("DELETE", f"invitations/{expert.id}")
    expert("GET", f"{expert.session}/next", 401)
    assert client.get("/").status_code == client.get(f"/?token={expert.token}").status_code == 401
    assert api("GET", f"{api.start(budget=1, audit=True)}/next")["text_id"] == held["text_id"]


def test_tokens_are_not_stored_or_listed(api, folder):
    expert = api.invite("guest", budget=1)
    stored = b"".join(file.read_bytes() for file in folder.glob("project.db*"))
    assert b"guest" in stored
    assert expert.token.encode() not in stored and api.token.encode() not in stored
    assert expert.token not in api.send("GET", "invitations").text


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_link_becomes_a_safe_cookie(app, api, scheme):
    reply = app.test_client().get(
        f"/rules?token={api.token}", headers={"X-Forwarded-Proto": scheme}
    )
    assert (reply.status_code, reply.location) == (303, "/rules")
    flags = set(reply.headers["Set-Cookie"].split("; "))
    assert {"HttpOnly", "SameSite=Lax"} <= flags and ("Secure" in flags) == (scheme == "https")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:81"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://localhost"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://localhost"}, 200),
    ],
)
def test_the_cookie_writes_only_from_the_servers_own_pages(app, api, headers, status):
    reply = signed_in(app, api.token).post("/api/sessions", json={"budget": 1}, headers=headers)
    assert reply.status_code == status
    assert api("GET", "sessions")["total"] == (status == 200)


def test_only_trusted_hosts_are_answered(make_app, folder):
    client = make_app(folder, hosts=["teach.test"]).test_client()
    for host, status in [("teach.test", 200), ("[::1]:80", 200), ("other.test", 400)]:
        assert client.get("/api/health", headers={"Host": host}).status_code == status
    assert "--allow-host" in client.get("/", headers={"Host": "other.test"}).text


def test_pages_have_a_strict_policy_and_nothing_inline_or_foreign(app, api):
    client = signed_in(app, api.token)
    for path in [*(screen.path for screen in SCREENS), "/missing"]:
        reply = client.get(path)
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert reply.headers["Referrer-Policy"] == "no-referrer"
        assert reply.headers["Cache-Control"] == "no-store"
        assert not re.search(r"<script(?![^>]* src=)|<style| style=| on\w+=|//", reply.text), path


def test_limits_on_bodies_and_uploads(app, api, monkeypatch):
    too_long = "x" * (limits.TEXT_CHARACTERS + 1)
    api("POST", "predict", 413, texts=[too_long])
    api("POST", "rules/preview", 413, rule=too_long)
    api("POST", "predict", 413, texts=["x" * limits.REQUEST_BYTES])
    app.config["MAX_CONTENT_LENGTH"] = 100
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 2000)
    for rows, status in [(50, 200), (500, 413)]:
        file = (io.BytesIO(b"some words here\n" * rows), "texts.txt")
        assert api.send("POST", "files/preview", data={"file": file}).status_code == status


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "sessions", "{", 400),
        ("POST", "sessions", "[]", 400),
        ("POST", "sessions", "[" * 100_000, 400),
        ("POST", "sessions", '{"budget": NaN}', 422),
        ("POST", "sessions", '{"budget": true}', 422),
        ("POST", "sessions", '{"budget": -1}', 422),
        ("POST", "sessions", '{"encoder": "some/model"}', 422),
        ("POST", "classes", '{"name": "\\ud800"}', 422),
        ("POST", "files/preview", '{"file": "project.db"}', 422),
        ("GET", f"sessions/{10**30}/next", "", 404),
        ("GET", "texts?rule=ngram(", "", 422),
        ("GET", "nothing", "", 404),
        ("DELETE", "status", "", 405),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_have_one_shape(api, method, path, body, status):
    reply = api.send(method, path, data=body)
    assert reply.status_code == reply.json["error"]["status"] == status
    assert set(reply.json["error"]) == {"status", "code", "message"}


def test_experts_are_told_no_server_path(app, api, folder, monkeypatch):
    def fail(*_):
        raise Unavailable(f"Cannot use {folder}.")

    expert = api.invite("guest", budget=1)
    app.extensions["interval"].project.current.failures.record("indexing", f"Cannot use {folder}.")
    monkeypatch.setattr(Project, "group", fail)
    for path in ("status", "group"):
        assert folder.name in api.send("GET", path).text
        assert folder.name not in expert.send("GET", path).text
    expert("GET", "group", 503)
