import json
import logging
import secrets
import subprocess
import sys

import pytest

from foundation.logs import HideSecrets, JSONLines
from tests.factories import add_title


def test_readiness_reports_the_database_and_the_broker(db, client):
    assert client.get("/readyz").json() == {"database": True, "broker": True}


def test_metrics_need_their_token(project, client, settings):
    add_title(project, "Acme Mug")
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "scrape"
    assert client.get("/metrics").status_code == 404
    text = client.get("/metrics", headers={"Authorization": "Bearer scrape"}).text
    assert f'tagshelf_items{{project_id="{project.pk}",state="open"}} 1.0' in text


def test_a_log_line_is_one_json_object():
    line = JSONLines().format(logging.makeLogRecord({"msg": "two\nlines", "levelname": "ERROR"}))
    assert "\n" not in line
    assert json.loads(line)["message"] == "two\nlines"


def test_logs_leave_out_the_secret_of_a_link():
    for start in ("/link/", "/join/", "/crowd/join/", "/crowd/work/", "/crowd/study/"):
        record = logging.makeLogRecord({"msg": "Error: %s", "args": (f"{start}s3cret/step/",)})
        HideSecrets().filter(record)
        assert record.getMessage() == f"Error: {start}…/step/"


def test_the_public_address_serves_the_crowd_and_nothing_else(db, client, settings):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "https://crowd.example", ["*"]
    assert client.get("/signin/").status_code == 200
    for headers in ({"Host": "Crowd.example:443"}, {"X-Forwarded-Host": "crowd.example"}):
        for path in ("/signin/", "/api/projects/", "/readyz"):
            assert client.get(path, headers=headers).status_code == 404


def test_the_documented_production_set_up_passes_the_deployment_check(tmp_path):
    env = {
        "TAGSHELF_HOME": str(tmp_path),
        "TAGSHELF_URL": "https://tagshelf.example",
        "TAGSHELF_SECRET_KEY": secrets.token_urlsafe(50),
    }
    check = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(check, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", ["TAGSHELF_URL", "TAGSHELF_TIME_ZONE"])
def test_a_wrong_setting_is_told_in_one_sentence(tmp_path, name):
    env = {"TAGSHELF_HOME": str(tmp_path), name: "shelf.example"}
    command = [sys.executable, "-m", "tagshelf", "signin", "ada"]
    [line] = subprocess.run(command, env=env, capture_output=True, text=True).stderr.splitlines()
    assert "shelf.example" in line


def test_https_is_not_forced_on_other_host_names(tmp_path):
    env = {"TAGSHELF_HOME": str(tmp_path), "TAGSHELF_URL": "https://example.com"}
    program = (
        "import tagshelf.wsgi, django.test;"
        "client = django.test.Client(SERVER_NAME='example.com');"
        "print(client.get('/healthz', secure=True)['Strict-Transport-Security'])"
    )
    header = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)
    assert header.strip() == "max-age=31536000"


def test_the_web_process_loads_no_model_library(tmp_path):
    program = (
        "import sys, tagshelf.wsgi, tagshelf.urls, jobs.registry; jobs.registry.handlers();"
        "print(*{'torch', 'transformers', 'sklearn'} & set(sys.modules))"
    )
    env = {"TAGSHELF_HOME": str(tmp_path)}
    assert not subprocess.check_output([sys.executable, "-c", program], env=env).strip()
