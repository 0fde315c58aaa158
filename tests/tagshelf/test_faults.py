"""A real `tagshelf serve`, under load and with things going wrong around it."""

import re
import resource
import shutil
import signal
import socket
import subprocess
import time
from uuid import uuid4

import psutil
import pytest
from django.db import connection

from accounts import tokens
from benchmarks import faults
from jobs import queueing
from jobs.models import Job
from tests.factories import add_title
from tests.learning import shop


def sign_in(server, user):
    server.client.headers["Authorization"] = f"Bearer {tokens.create(user, 'test')[1]}"


def answer_next(server, project):
    api = f"/api/projects/{project.pk}/assignments/"
    (card,) = server.call("POST", api + "take/", json={}).json()["next"]
    body = {"value": {"spans": []}, "key": str(uuid4()), "count": 0}
    return server.client.post(f"{api}{card['id']}/answer/", json=body)


def test_fifty_annotators_at_once_for_a_minute(server, project):
    faults.stock(project, 20_000)
    Job.objects.all().delete()
    project.overlap_share = 0.5
    project.save()
    server.start("--web-processes", "2", "--no-workers")
    with faults.annotators(server, project, 50, patient=False, pause=0.5) as acknowledged:
        time.sleep(60)
    faults.audit_answers(project, acknowledged)
    assert project.annotations.values("author").distinct().count() == 50


def test_killed_processes_come_back_and_lose_nothing(server, project):
    faults.stock(project, 400)
    server.start()
    with faults.annotators(server, project, 2, patient=True, pause=0.3) as acknowledged:
        faults.kill_at_random(server, project, 4)
    faults.audit_answers(project, acknowledged)
    assert faults.audit_jobs(project)["done"]
    faults.audit_live_models(project)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_no_process_outlives_the_command(server, number):
    server.start()
    assert re.search(r"Create your own admin account.*\n +http://127.0.0.1", server.log.read_text())
    processes = server.processes()
    assert len(processes) == 7
    server.process.send_signal(number)
    _, left = psutil.wait_procs(processes, 10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_a_full_disk_is_named_and_work_goes_on_afterwards(server, project, ada):
    add_title(project, "Acme Mug")
    server.start("--no-workers")
    sign_in(server, ada)
    api = f"/api/projects/{project.pk}/"
    (card,) = server.call("POST", api + "assignments/take/", json={}).json()["next"]
    (web,) = server.child("web").children()

    web.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    refusals = [server.client.post(api + "imports/json/", json=["Oak Desk"])]
    if connection.vendor == "sqlite":  # PostgreSQL's disk is not the web server's
        answer = {"value": {"spans": []}}
        refusals.append(server.client.post(f"{api}assignments/{card['id']}/answer/", json=answer))
    for refusal in refusals:
        assert refusal.status_code == 503
        assert "disk is full" in refusal.json()["error"]["message"]

    web.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert answer_next(server, project).status_code == 200
    assert project.annotations.count() == 1


def stranded_job(server, project):
    """A worker that is still awake takes jobs without the broker, so ask until one is left."""
    for _ in range(30):
        asked = server.call("POST", f"/api/projects/{project.pk}/hub/retry/").json()
        job = queueing.wait(Job.objects.get(pk=asked["id"]), 1)
        if job.state == "queued":
            return job
    pytest.fail("Jobs keep running without a broker.")


@pytest.mark.skipif(not shutil.which("redis-server"), reason="Redis is not installed.")
def test_without_the_broker_labelling_goes_on_and_jobs_wait_for_it(server, project, ada):
    shop.stock(project, 0, 0, open_=2)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server.env["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}"
    server.start()
    sign_in(server, ada)

    assert server.call("GET", "/readyz").json() == {"database": True, "broker": False}
    assert answer_next(server, project).status_code == 200
    for _ in range(2):  # the second time, the broker has been up, and comes back empty
        job = stranded_job(server, project)
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as redis:
            try:
                assert queueing.wait(job, 120).state == "done"
            finally:
                redis.kill()
    assert "The broker is not answering" in server.log.read_text()


def test_sqlite_commits_reach_the_disk_before_they_are_acknowledged(db):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL's durability is its operator's setting.")
    assert connection.cursor().execute("PRAGMA synchronous").fetchone() == (2,)
