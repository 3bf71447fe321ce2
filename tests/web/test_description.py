"""The OpenAPI document and the manual, against the running API."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import schemathesis

# Imported late, pytest could parse it while a server thread parses a NumPy header. Python 3.11's
# parser is not safe for that.
import schemathesis.specs.openapi.schemas
from hypothesis import HealthCheck, Phase, given, settings
from openapi_spec_validator import validate
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

MANUAL = (Path(__file__).parents[2] / "docs" / "http.md").read_text("utf-8")
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("INTERVAL_FUZZ_EXAMPLES", "8"))


def examples(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL))


def test_the_document_is_valid_and_the_manual_lists_its_routes(app):
    document = app.test_client().get("/api/openapi.json").json
    validate(document)
    described = {f"{m.upper()} {path}" for path, item in document["paths"].items() for m in item}
    assert described == set(re.findall(r"`([A-Z]+ /api/[^`]+)`", MANUAL))


def test_generated_requests_get_documented_replies_and_no_5xx(app, api):
    # Something for small ids to find.
    expert = api.invite("guest", budget=100)
    query = expert("GET", f"{expert.session}/next")
    expert("POST", f"{expert.session}/answers", query_id=query["id"], label="billing")
    api("POST", "rules", rule='ngram("refund") -> billing')
    schema = schemathesis.openapi.from_wsgi("/api/openapi.json", app)
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 40
    # Reading comes first, or the model would be trained again after each change.
    for operation in sorted(operations, key=lambda op: op.method.upper() != "GET"):
        sound, faulty = (operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @given(sound | faulty)
        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        def check(case):
            reply = case.call(headers={"Authorization": f"Bearer {api.token}"})
            case.validate_response(reply, checks=CHECKS)

        check()


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("bash")), reason="needs curl, bash")
def test_the_manuals_curl_examples_run(site, tmp_path):
    environment = os.environ | {"URL": site.target, "INTERVAL_TOKEN": site.token}
    command = ["bash", "-e", "-c", examples("sh")]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-500:] + done.stderr
    assert '"predictions": [{"label": "billing"' in done.stdout
    assert site("GET", "status")["texts"] == 62
