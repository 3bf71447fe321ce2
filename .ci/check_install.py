"""Install the package in a clean environment outside the checkout, and teach the demo there.

python .ci/check_install.py            from a wheel built here
python .ci/check_install.py git        from the checkout's git URL
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build_wheel(scratch: Path) -> str:
    pip = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps"]
    subprocess.run([*pip, "-w", scratch, ROOT], check=True)
    (wheel,) = scratch.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"interval"}, tops
    return str(wheel)


def teach(address: str) -> None:
    def call(path: str, body: object = None) -> bytes:
        headers = {
            "Authorization": "Bearer check-token-0123456789",
            "Content-Type": "application/json",
        }
        data = None if body is None else json.dumps(body).encode()
        with urllib.request.urlopen(urllib.request.Request(address + path, data, headers)) as reply:
            return reply.read()

    assert b"<html" in call("/")
    session = f"/api/sessions/{json.loads(call('/api/sessions', {'budget': 5}))['id']}"
    answers = 0
    while reply := call(f"{session}/next"):
        query = json.loads(reply)
        answer = {"label": "billing"} if query["kind"] == "instance" else {"verdict": "no"}
        call(f"{session}/answers", {"query_id": query["id"], **answer})
        answers += 1
    assert answers == 5


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        source = f"git+{ROOT.as_uri()}" if "git" in sys.argv else build_wheel(scratch)
        venv.create(scratch / "env", with_pip=True)
        programs = scratch / "env" / ("Scripts" if os.name == "nt" else "bin")
        install = ["install", "-q", "--no-compile", "-c", ROOT / "constraints.txt", source]
        subprocess.run([programs / "pip", *install], check=True)
        with subprocess.Popen(
            [programs / "interval", "demo", "--no-browser", "--port", "0"],
            cwd=scratch,
            env=os.environ | {"INTERVAL_TOKEN": "check-token-0123456789"},
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                found = (re.search(r"http://[\d.:]+", line) for line in server.stdout)
                teach(next(filter(None, found))[0])
            finally:
                server.terminate()
        rules = [programs / "interval", "rules", "import", "interval-demo", "support"]
        subprocess.run(rules, cwd=scratch, check=True)
    print("The installed package taught the demo.")


if __name__ == "__main__":
    main()
