"""The REST API as a whole: its schema, its documented example, and random input."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from django.core.management import call_command

from accounts import tokens
from tagshelf import reference
from tests.routes import furnish, routes


def test_the_schema_is_valid_and_covers_every_endpoint(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    endpoints = [route for route in routes() if route.is_api and route.name != "api-schema"]
    assert len(reference.schema()["paths"]) == len(endpoints)


def test_the_documented_round_fills_a_dictionary(server, ada):
    ada.is_superuser = True
    ada.save()
    page = (Path(__file__).parents[2] / "docs/interfaces.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    server.start()
    env = {"TAGSHELF_URL": server.url, "TOKEN": tokens.create(ada, "docs")[1]}
    assert "Makita,BN" in subprocess.check_output(
        [sys.executable, "-c", example], env=env, text=True
    )


def test_schemathesis_finds_no_server_error(
    project, ada, ana, ben, live_server, monkeypatch, tmp_path
):
    """Jobs are stored but never run here, so no generated address is ever fetched."""
    monkeypatch.setattr("jobs.queueing.wait", lambda job, seconds: job)
    monkeypatch.setattr("jobs.queueing.wake", lambda queue: None)
    arguments = furnish(project, ada, ana, ben)(next(routes()))
    known = "".join(f'"path.{name}" = {value}\n' for name, value in arguments.items())
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{known}")
    (tmp_path / "schema.json").write_text(json.dumps(reference.schema()))
    done = subprocess.run(
        [
            Path(sys.executable).with_name("schemathesis"),
            *("run", "schema.json", "--url", live_server.url, "--checks", "not_a_server_error"),
            *("--header", f"Authorization: Bearer {tokens.create(ada, 'fuzz')[1]}"),
            *("--phases", os.environ.get("FUZZ_PHASES", "fuzzing"), "--seed", "0"),
            *("--max-examples", os.environ.get("FUZZ_EXAMPLES", "4"), "--no-shrink"),
            *("--suppress-health-check", "all", "--request-timeout", "60"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
