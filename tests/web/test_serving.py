"""`interval serve`, `interval demo`, and server.py under gunicorn behind nginx."""

import http.client
import importlib.util
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

import interval
from interval.web import from_environment

ROOT = Path(__file__).parents[2]
NGINX = shutil.which("nginx", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")


def test_serve_takes_its_token_from_the_environment_and_logs_no_request(serving, tmp_path):
    with serving("serve", tmp_path / "new", token="a token & more") as api:
        assert api.token == "a token & more" and api.target.startswith("http://127.0.0.1:")
        assert "Your texts" in requests.get(api.said.split()[1]).text
        api.process.terminate()
        assert "token" not in api.process.stdout.read()


def test_a_large_body_is_refused_before_it_is_sent(serving, tmp_path):
    def refusal(path, size, token):
        connection = http.client.HTTPConnection(api.target.removeprefix("http://"), timeout=60)
        headers = {"Content-Length": size, "Authorization": f"Bearer {token}"}
        connection.request("POST", f"/api/{path}", b"{", headers)
        return json.load(connection.getresponse())["error"]

    with serving("serve", tmp_path / "new") as api:
        assert refusal("project", 400_000_000, "wrong")["status"] == 401
        assert "500,000,000 bytes" in refusal("project", 2_000_000_000, api.token)["message"]
        assert "10,000,000 bytes" in refusal("predict", 20_000_000, api.token)["message"]
        # Most clients send it all before they listen, and then use the connection again.
        with requests.Session() as client:
            assert client.post(f"{api.target}/api/project", bytes(20_000_000)).status_code == 401
            assert client.get(f"{api.target}/api/health").ok
        assert api.send("POST", "predict", data=iter([bytes(10**6)] * 12)).status_code == 413
        file = ("a.txt", "one more line of text\n" * 40_000)
        assert api.send("POST", "files/preview", files={"file": file}).json()["rows"] == 40_000


def test_a_busy_port_and_a_wrong_folder_get_one_line(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = cli("demo", "--port", taken.getsockname()[1], code=1, cwd=tmp_path).stderr
    assert busy.count("\n") == 1 and "--port" in busy and not list(tmp_path.iterdir())
    (tmp_path / "notes.txt").touch()
    wrong = cli("serve", tmp_path, "--port", 0, code=1).stderr
    assert wrong.count("\n") == 1 and "is not a project" in wrong


def test_the_demo_has_no_labels_and_is_reused(serving, tmp_path):
    with serving("demo", "--no-browser", cwd=tmp_path) as api:
        first, status = api.token, api("GET", "status")
        assert status["texts"] >= 400 and status["labels"] == 0
        api("PUT", "texts/0/label", label=status["classes"][0])
    with serving("demo", "--no-browser", cwd=tmp_path) as api:
        assert api("GET", "status")["labels"] == 1 and api.token != first
    with interval.Project.open(tmp_path / "interval-demo") as project:
        assert project.store.get("columns") == ["text"]


def test_starting_loads_no_heavy_library(folder):
    script = "import sys, interval.web as w; w.create_app(sys.argv[1], 't'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, folder], text=True).split()
    assert not {"torch", "spacy", "sklearn", "transformers", "openvino"} & set(loaded)


def test_a_deployment_must_name_its_token(folder):
    with pytest.raises(interval.IntervalError, match="INTERVAL_TOKEN"):
        from_environment({"INTERVAL_PROJECT": str(folder)})


@contextmanager
def gunicorn(folder):
    """Listening before it starts, so that the first request waits for it."""
    settings = {"INTERVAL_PROJECT": str(folder), "INTERVAL_TOKEN": "deployed"}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "gunicorn", "server:app", "--workers=2", "--threads=4"]
        command += [f"--bind=fd://{listener.fileno()}", "--graceful-timeout=1"]
        options = {"env": os.environ | settings, "pass_fds": [listener.fileno()], "cwd": ROOT}
        with subprocess.Popen(command, **options) as process:
            try:
                yield listener.getsockname()[1]
            finally:
                process.terminate()


@contextmanager
def nginx(folder, upstream):
    """The manual's configuration, with its paths and ports moved."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=t"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *names], cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    manual = (ROOT / "docs" / "deployment.md").read_text("utf-8")
    site = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    site = re.sub("/etc/ssl/interval|/var/log/nginx", str(folder), site)
    site = site.replace("443", f"127.0.0.1:{port}").replace(":8000", f":{upstream}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    # As root its workers would become a user who cannot enter the test's folder.
    top = f"{'user root;' * (os.geteuid() == 0)} pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{top} http {{ access_log off; {scratch}\n{site} }}")
    # It returns once it is listening.
    subprocess.run([NGINX, "-c", folder / "nginx.conf", "-e", folder / "start.log"], check=True)
    try:
        yield f"https://127.0.0.1:{port}"
    finally:
        os.kill(int((folder / "pid").read_text()), signal.SIGTERM)


needs_proxy = pytest.mark.skipif(
    not (NGINX and shutil.which("openssl") and importlib.util.find_spec("gunicorn")),
    reason="needs nginx, openssl and gunicorn",
)


@needs_proxy
def test_two_experts_teach_in_browsers_over_https(browser, folder, tmp_path, tickets, left):
    def window():
        context = browser.new_context(ignore_https_errors=True)
        context.set_default_timeout(120_000)
        return context.new_page()

    with gunicorn(folder) as upstream, nginx(tmp_path, upstream) as url:
        owner, experts = window(), [window(), window()]
        owner.goto(f"{url}/experts?token=deployed")
        for number, page in enumerate(experts):
            owner.get_by_label("Name").fill(f"desk {number}")
            owner.get_by_label("Budget", exact=True).fill("2")
            owner.get_by_role("button", name="Make a link").click()
            owner.get_by_text(f"Send this link to desk {number}").wait_for()
            page.goto(owner.get_by_label("The link", exact=True).input_value())
        for remaining in (2, 1):
            for page in experts:
                left(page, remaining)
            assert len({page.inner_text("#question") for page in experts}) == 2
            for page in experts:
                page.locator(".choice").first.click()
        for page in experts:
            page.get_by_text("You gave 2 answers, and all are saved").wait_for()
        owner.goto(f"{url}/download")
        with owner.expect_download() as download:
            owner.get_by_role("button", name="CSV").click()
        assert download.value.path().read_text("utf-8").count("\n") == len(tickets.texts) + 1
        assert owner.context.cookies()[0]["secure"]


@needs_proxy
def test_several_workers_behind_a_tls_proxy(tmp_path, tickets):
    def send(method, path, token="deployed", **options):
        headers, trusted = {"Authorization": f"Bearer {token}"}, str(tmp_path / "cert.pem")
        reply = requests.request(method, url + path, headers=headers, verify=trusted, **options)
        assert reply.ok, reply.text
        return reply

    def features():
        return {file: file.stat().st_mtime_ns for file in (folder / "cache").glob("features/*.npz")}

    def work(invitation):
        session, token = f"/api/sessions/{invitation['session']['id']}", invitation["token"]
        while (reply := send("GET", f"{session}/next", token)).status_code == 200:
            seen.append(features())
            answer = {"query_id": reply.json()["id"], "label": tickets.gold[reply.json()["text"]]}
            for _ in range(2):
                send("POST", f"{session}/answers", token, json=answer)

    folder, seen = tmp_path / "project", []
    with gunicorn(folder) as upstream, nginx(tmp_path, upstream) as url:
        options = json.dumps({"classes": [{"name": name} for name in tickets.classes]})
        file = ("texts.json", json.dumps(tickets.texts))
        send("POST", "/api/project", files={"file": file}, data={"options": options})
        wanted = ({"expert": f"expert {n}", "budget": 3, "rules": False} for n in range(8))
        invitations = [send("POST", "/api/invitations", json=each).json() for each in wanted]
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(work, invitations))
        assert {send("GET", "/api/status").json()["labels"] for _ in range(8)} == {24}
        assert invitations[0]["link"].startswith(f"{url}/?token=")
        signed_in = send("GET", "/?token=deployed", allow_redirects=False)
        assert "; Secure" in signed_in.headers["Set-Cookie"]
    assert all(earlier.items() <= features().items() for earlier in seen)  # none was written again
    log = (tmp_path / "interval.log").read_text()
    assert "/api/project" in log and "deployed" not in log
