"""Servers, clients and a browser."""

import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from interval.web import create_app

TOKEN = "the-owners-token"
PATIENCE_MS = 120_000  # only ever reached by a test that fails
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Api:
    """Calls the API with one token, through Flask's test client or over a socket."""

    def __init__(self, target, token=TOKEN):
        self.target, self.token = target, token
        self.link = f"{target}/?token={token}"

    def send(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        if isinstance(self.target, str):
            return requests.request(method, f"{self.target}/api/{path}", headers=headers, **options)
        client = self.target.test_client()
        return client.open(f"/api/{path}", method=method, headers=headers, **options)

    def __call__(self, method, path, status=None, **body):
        """The reply's JSON, after checking its status."""
        reply = self.send(method, path, **({"json": body} if body else {}))
        assert reply.status_code in ([status] if status else [200, 204]), reply.text
        if reply.status_code == 204:
            return None
        return reply.json() if isinstance(self.target, str) else reply.json

    def invite(self, expert, **options):
        """The invited expert's own client, with their `session` path."""
        invitation = self("POST", "invitations", expert=expert, **options)
        invited = Api(self.target, invitation["token"])
        invited.session, invited.id = f"sessions/{invitation['session']['id']}", invitation["id"]
        return invited

    def start(self, **options):
        return f"sessions/{self('POST', 'sessions', **options)['id']}"


@pytest.fixture
def make_app():
    with ExitStack() as stack:

        def make(folder, **options):
            app = create_app(folder, TOKEN, **options)
            stack.enter_context(closing(app.extensions["interval"]))
            app.api = Api(app)
            return app

        yield make


@pytest.fixture
def app(make_app, folder):
    return make_app(folder)


@pytest.fixture
def api(app):
    return app.api


@pytest.fixture
def listen(make_app):
    """Put an application on a port, in this process, where the models are loaded already."""
    with ExitStack() as stack:

        def start(app):
            server = make_server("127.0.0.1", 0, app, threaded=True)
            server.daemon_threads = False  # so that closing waits for requests under way
            threading.Thread(target=server.serve_forever, args=[0.02]).start()
            stack.callback(server.server_close)
            stack.callback(server.shutdown)
            return Api(f"http://127.0.0.1:{server.port}")

        yield start


@pytest.fixture
def site(listen, app):
    return listen(app)


@pytest.fixture(scope="session")
def serving():
    """Run `interval serve` or `interval demo`, and give a client for the address printed."""

    @contextmanager
    def run(*arguments, token=None, cwd=None):
        command = [sys.executable, "-m", "interval", *map(str, arguments), "--port", "0"]
        environment = os.environ | {"INTERVAL_TOKEN": token or ""}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        with subprocess.Popen(command, env=environment, cwd=cwd, **pipes) as process:
            try:
                said = ""
                while not (found := re.search(r"http://\S+", said)):
                    said += (line := process.stdout.readline())
                    assert line, said
                address = urlsplit(found[0])
                api = Api(f"http://{address.netloc}", parse_qs(address.query)["token"][0])
                api.said, api.process = said, process
                yield api
            finally:
                process.terminate()

    return run


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_CHROMIUM_FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or the content security policy blocks anything."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda said: "Security Policy" in said.text and faults.append(said))
        yield context.new_page()
    assert not faults


@pytest.fixture
def network(page):
    """Set `drop` to a function of a request; those for which it is true fail.

    The route is in place before any page loads. `page.route` returns before Chromium has switched
    a loaded page over, so a request made just after it can slip through.
    """
    state = SimpleNamespace(drop=lambda request: False)
    page.route("**/api/**", lambda r: r.abort() if state.drop(r.request) else r.continue_())
    return state


@pytest.fixture(scope="session")
def left():
    """Wait until the next question is on show, with so many answers left."""

    def wait(page, answers):
        expect(page.locator("#left strong")).to_have_text(str(answers))
        expect(page.locator("#question")).to_have_attribute("aria-busy", "false")

    return wait


@pytest.fixture
def check(page):
    """Run axe-core on what is on show: light on a desktop, then dark on a phone."""
    axe = Axe()

    def run(ready):
        expect(page.locator(ready).first).to_be_visible()
        expect(page.locator(".waiting:visible")).to_have_count(0)
        if not page.evaluate("'axe' in window"):
            page.evaluate(axe.axe_script)
        for scheme, size in [("dark", PHONE), ("light", DESKTOP)]:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size(size)
            found = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
            faults = [(fault["id"], fault["nodes"][0]["html"][:200]) for fault in found]
            assert not faults, (page.url, scheme)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    return run
