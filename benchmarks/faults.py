"""Annotators at work while the server's processes are killed, and an audit of what was stored.

    python -m benchmarks.faults --kills 100

The tests run the same code with a few kills. Set DATABASE_URL to use an empty PostgreSQL database.
"""

import argparse
import os
import random
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import httpx
import psutil

from benchmarks.servers import Tagshelf, first_words

if TYPE_CHECKING:
    from annotation.models import Project


def stock(project: "Project", titles: int) -> None:
    from annotation.formats.sources import Source
    from annotation.imports.runs import import_now

    words = random.Random(0)
    lines = (
        f"{words.choice(['Acme', 'Bolt', 'Corvo'])} {words.choice(['Nova', 'Terra'])} X{n} kettle"
        for n in range(titles)
    )
    import_now(project, [Source("titles.txt", "\n".join(lines).encode())])


@contextmanager
def annotators(
    server: Tagshelf, project: "Project", count: int, patient: bool, pause: float = 0
) -> Iterator[list[str]]:
    """Annotators who answer until the block ends. Yields the keys of acknowledged answers.

    Patient ones repeat a request whose connection broke, as the editor does.
    """
    from django.contrib.auth.models import User

    from accounts import tokens
    from annotation.models import Role

    acknowledged: list[str] = []
    over = threading.Event()
    api = f"{server.url}/api/projects/{project.pk}/assignments/"

    def post(client: httpx.Client, path: str, body: dict[str, Any]) -> Any:
        while patient and server.process.poll() is None:
            with suppress(httpx.TransportError):
                return client.post(api + path, json=body).raise_for_status().json()["next"]
        return client.post(api + path, json=body).raise_for_status().json()["next"]

    def work(token: str) -> None:
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(headers=headers, timeout=120, trust_env=False, verify=False) as client:
            cards = post(client, "take/", {})
            while cards and not over.wait(pause):
                key, value = str(uuid4()), {"spans": first_words(cards[0]["text"])}
                cards = post(
                    client, f"{cards[0]['id']}/answer/", {"value": value, "key": key, "count": 1}
                )
                acknowledged.append(key)

    secrets = []
    for number in range(count):
        user = User.objects.create_user(f"simulated-{number}")
        project.memberships.create(user=user, role=Role.ANNOTATOR)
        secrets.append(tokens.create(user, "faults")[1])
    with ThreadPoolExecutor(count) as pool:
        shifts = [pool.submit(work, secret) for secret in secrets]
        try:
            yield acknowledged
        finally:
            over.set()
    for shift in shifts:
        shift.result()


def audit_answers(project: "Project", acknowledged: list[str]) -> None:
    """Each acknowledged answer is stored once, and no item has more than it wanted."""
    from django.db.models import Count, F

    stored = [str(key) for key in project.annotations.values_list("key", flat=True)]
    assert acknowledged and sorted(stored) == sorted(acknowledged)
    assert set(project.annotations.values_list("kind", flat=True)) == {"answer"}
    handed_out = project.items.annotate(people=Count("assignments"))
    assert not handed_out.filter(people__gt=F("wanted")).exists()


def kill_at_random(server: Tagshelf, project: "Project", kills: int) -> Counter[str]:
    """Keep training going, and `kill -9` a process every few seconds."""
    from jobs.queueing import enqueue

    chance, done = random.Random(0), Counter[str]()
    while done.total() < kills:
        enqueue("learning.retrain", project.pk, {"slot": "fast"}, key="faults")
        time.sleep(chance.uniform(1, 6))
        role = ("web", "training", "default", "web", "training", "quick")[done.total() % 6]
        with suppress(StopIteration, psutil.Error):  # it is still being restarted
            victim = server.child(role)
            chance.choice([victim, *victim.children()]).kill()
            done[role] += 1
            audit_live_models(project)
    return done


def audit_live_models(project: "Project") -> None:
    from learning import storage
    from learning.titles.model import TitleModel

    for version in project.versions.filter(state="live"):
        with storage.scratch() as folder:
            TitleModel.load(storage.download(version.folder, folder / "model"))


def audit_jobs(project: "Project", seconds: float = 300) -> Counter[str]:
    """Every job ends, and one that failed says why."""
    from jobs.models import Job

    jobs, deadline = Job.objects.filter(project_id=project.pk), time.monotonic() + seconds
    while jobs.filter(state__in=Job.ACTIVE).exists():
        assert time.monotonic() < deadline, list(jobs.values_list("name", "state", "stage"))
        time.sleep(0.5)
    for error in jobs.filter(state=Job.State.FAILED).values_list("error", flat=True):
        assert error and "unexpected" not in error, error
    return Counter(jobs.values_list("state", flat=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as folder:
        server = Tagshelf(Path(folder))
        os.environ.update(server.env)

        from tagshelf.startup import open_database

        open_database()

        from annotation import projects

        project = projects.create("Faults", "titles")
        stock(project, 40 * kills)
        server.start()
        try:
            with annotators(server, project, 3, patient=True, pause=0.5) as acknowledged:
                done = kill_at_random(server, project, kills)
            audit_answers(project, acknowledged)
            jobs = audit_jobs(project)
            audit_live_models(project)
        finally:
            server.stop()
        print(f"Kills: {dict(done)}\nAnswers acknowledged, and stored once: {len(acknowledged):,}")
        print(f"Jobs: {dict(jobs)}\nModel versions: {project.versions.count()}")


if __name__ == "__main__":
    main()
