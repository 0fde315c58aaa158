"""A web server and workers that share a database, a broker and a bucket, but no disk."""

import subprocess
import sys

import boto3
import pytest
from django.conf import settings
from moto.server import ThreadedMotoServer

from accounts import tokens
from jobs import queueing
from jobs.models import Job
from tests.learning import shop


@pytest.fixture
def bucket():
    fake = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    fake.start()
    endpoint = f"http://127.0.0.1:{fake.get_host_and_port()[1]}"
    s3 = boto3.resource("s3", endpoint_url=endpoint, region_name="us-east-1")
    yield endpoint, s3.create_bucket(Bucket="shelf")
    fake.stop()


def test_a_model_trained_on_one_machine_predicts_on_another(bucket, server, project, ada, tmp_path):
    endpoint, stored = bucket
    shop.stock(project)
    server.env |= {
        "TAGSHELF_S3_BUCKET": "shelf",
        "TAGSHELF_S3_ENDPOINT": endpoint,
        "CELERY_BROKER_URL": settings.CELERY_BROKER_URL,
    }
    server.start("--no-workers", "--web-processes", "2")
    server.client.headers["Authorization"] = f"Bearer {tokens.create(ada, 'test')[1]}"
    workers = [
        subprocess.Popen(
            [sys.executable, "-m", "tagshelf", "worker", "--queues", queues],
            env=server.env | {"TAGSHELF_HOME": str(tmp_path / queues)},
        )
        for queues in ("training", "default,predict")
    ]
    try:
        api = f"/api/projects/{project.pk}/"
        run = server.call("POST", api + "imports/json/?wait=25", json=["Oak Desk"]).json()
        assert queueing.wait(Job.objects.get(name="annotation.import"), 120).state == "done", run
        job = queueing.enqueue("learning.retrain", project.pk, {"slot": "fast"})
        assert queueing.wait(job, 180).state == "done"
        text = shop.HELD_OUT[-1]
        parsed = server.call("POST", api + "parse/", json={"titles": [{"text": text}]})
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    assert "version 1" in parsed.text
    assert any(file.key.startswith("models/") for file in stored.objects.all())
    assert not list(tmp_path.rglob("files"))
