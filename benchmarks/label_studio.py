"""tagshelf beside Label Studio: the same titles, one prediction each, over HTTP, on SQLite.

    python -m benchmarks.label_studio PATH/TO/bin/label-studio 10000 100000

Install Label Studio in a virtual environment of its own. Do not open its server in a browser:
its pages call out to the internet.
"""

import argparse
import os
import random
import secrets
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any
from uuid import uuid4

from annotation.codes import TERM_TYPES
from annotation.formats.titles import read_titles
from benchmarks.servers import Cost, Server, Tagshelf, first_words
from foundation.batching import batches

Json = dict[str, Any]

PAGE_SIZE = 50
SEARCHED = "samsung"


def regions(text: str) -> list[Json]:
    return [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": s["start"], "end": s["end"], "labels": [s["label"]]},
        }
        for s in first_words(text)
    ]


def distinct_titles(data: Path, size: int) -> list[str]:
    """The PriceRunner titles, gone through as often as need be, with the lap as a suffix."""
    pool = list(dict.fromkeys(title.text for title in read_titles(data / "pools/pricerunner.csv")))
    laps = ((text, n // len(pool)) for n, text in zip(range(size), cycle(pool), strict=False))
    return [f"{text} #{lap}" if lap else text for text, lap in laps]


def tasks_of(titles: list[str]) -> list[Json]:
    scores = random.Random(0)
    return [
        {
            "data": {"text": text},
            "predictions": [
                {"model_version": "v1", "score": scores.random(), "result": regions(text)}
            ],
        }
        for text in titles
    ]


class TheirSide(Server):
    def start(self, executable: Path) -> float:
        token = secrets.token_hex(20)
        self.client.headers["Authorization"] = f"Token {token}"
        env = {
            "PATH": os.defpath,
            "HOME": str(self.home),
            "BASE_DATA_DIR": str(self.home / "data"),
            "USERNAME": "admin@example.com",
            "PASSWORD": secrets.token_urlsafe(),
            "USER_TOKEN": token,
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
            "FEATURE_FLAGS_OFFLINE": "true",
        }
        options = ["--no-browser", "--enable-legacy-api-token", "--internal-host=127.0.0.1"]
        command = [str(executable), "start", *options, f"--port={self.port}"]
        return self.launch(command, env, "/api/current-user/whoami")

    def prepare(self) -> None:
        types = "".join(f'<Label value="{kind.code}"/>' for kind in TERM_TYPES)
        labels = f'<Labels name="label" toName="text">{types}</Labels>'
        view = f'<View>{labels}<Text name="text" value="$text"/></View>'
        self.project = self.call(
            "POST", "/api/projects/", json={"title": "Shop", "label_config": view}
        ).json()["id"]
        self.api = f"/api/projects/{self.project}/"

    def rest(self) -> None:
        pass

    def add(self, tasks: list[Json]) -> None:
        for batch in batches(tasks, 10_000):
            assert self.call("POST", self.api + "import", json=batch).json()["task_count"] == len(
                batch
            )

    def begin_labelling(self) -> None:
        self.call(
            "PATCH", self.api, json={"sampling": "Uncertainty sampling", "model_version": "v1"}
        )
        self.task = self.call("GET", self.api + "next/").json()

    def submit_and_next(self) -> None:
        answer = {"result": regions(self.task["data"]["text"]), "lead_time": 1}
        self.call("POST", f"/api/tasks/{self.task['id']}/annotations/", json=answer)
        self.task = self.call("GET", self.api + "next/").json()

    def lister(self, view: str) -> Callable[[], None]:
        conditions = {
            "all": [],
            "filtered": [
                {
                    "filter": "filter:tasks:total_annotations",
                    "operator": "greater",
                    "type": "Number",
                    "value": 0,
                }
            ],
            "searched": [
                {
                    "filter": "filter:tasks:data.text",
                    "operator": "contains",
                    "type": "String",
                    "value": SEARCHED,
                }
            ],
        }[view]
        saved = {
            "project": self.project,
            "data": {"filters": {"conjunction": "and", "items": conditions}},
        }
        query = {
            "view": self.call("POST", "/api/dm/views/", json=saved).json()["id"],
            "page": 1,
            "page_size": PAGE_SIZE,
        }

        def fetch() -> None:
            assert self.call("GET", "/api/tasks/", params=query).json()["tasks"]

        return fetch

    def export(self) -> Callable[[], int]:
        query = {"exportType": "JSON", "download_all_tasks": "true"}
        reply = self.call("GET", self.api + "export", params=query)
        return lambda: len(reply.json())


class OurSide(Tagshelf):
    def prepare(self) -> None:
        self.create_admin()
        self.api = self.create_project("Shop")

    def rest(self) -> None:
        """Let the jobs that the last step has set off end, so that the next is not charged."""
        time.sleep(21)  # the scheduler looks for new labels every 20 seconds
        self.settle(self.api)

    def add(self, tasks: list[Json]) -> None:
        for batch in batches(tasks, 50_000):
            run = self.call("POST", self.api + "imports/json/?wait=25", json=batch).json()
            while run["state"] != "done":
                assert not run["error"], run["error"]
                time.sleep(0.2)
                run = self.call("GET", f"{self.api}imports/{run['id']}/").json()

    def read_pool(self) -> float:
        """The CPU seconds of the pass over the whole pool that follows a pause in the labelling."""
        with self.measure() as cost:
            self.call("POST", self.api + "prelabel/", json={})
            self.settle(self.api)
        return cost.cpu

    def begin_labelling(self) -> None:
        (self.card,) = self.call("POST", self.api + "assignments/take/", json={}).json()["next"]

    def submit_and_next(self) -> None:
        answer = {
            "value": {"spans": first_words(self.card["text"])},
            "key": str(uuid4()),
            "seconds": 1,
            "count": 1,
        }
        url = f"{self.api}assignments/{self.card['id']}/answer/"
        (self.card,) = self.call("POST", url, json=answer).json()["next"]

    def lister(self, view: str) -> Callable[[], None]:
        query = {"all": {}, "filtered": {"state": "done"}, "searched": {"q": SEARCHED}}[view]

        def fetch() -> None:
            assert (
                len(self.call("GET", self.api + "items/", params=query).json()["results"])
                == PAGE_SIZE
            )

        return fetch

    def export(self) -> Callable[[], int]:
        reply = self.call("GET", self.api + "export/", params={"format": "label-studio"})
        return lambda: len(reply.json())


def repeated(side: TheirSide | OurSide, step: Callable[[], None], times: int) -> Cost:
    step()
    with side.measure() as cost:
        for _ in range(times):
            step()
    return Cost(cost.wall / times, cost.cpu / times, cost.peak_mb)


def work(side: TheirSide | OurSide, tasks: list[Json]) -> dict[str, Cost]:
    costs = {}
    side.prepare()
    side.add(tasks[:10])  # each step is warmed up, as both sides load code on first use
    side.rest()
    with side.measure() as costs["Import"]:
        side.add(tasks[10:])
    side.rest()
    side.begin_labelling()
    # After 24 answers tagshelf retrains and pre-labels a shortlist, which Label Studio does not do.
    costs["Submit and next"] = repeated(side, side.submit_and_next, 20)
    with side.measure() as costs["40 more, and retraining"]:
        repeated(side, side.submit_and_next, 39)
        side.rest()
    for view in ("all", "filtered", "searched"):
        costs[f"List page, {view}"] = repeated(side, side.lister(view), 20)
    with side.measure() as costs["Export"]:
        count = side.export()
    assert count() == len(tasks)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    args = parser.parse_args()
    for size in args.sizes:
        tasks = tasks_of(distinct_titles(args.data, size))
        with tempfile.TemporaryDirectory() as folder:
            theirs, ours = TheirSide(Path(folder, "theirs")), OurSide(Path(folder, "ours"))
            starts, costs = [], []
            for side, options in ((ours, []), (theirs, [args.executable.absolute()])):
                starts.append(side.start(*options))
                try:
                    costs.append(work(side, tasks))
                    if side is ours:
                        pool_seconds = ours.read_pool()
                finally:
                    side.stop()
        print(f"\n{size:,} titles. CPU ms (wall ms): tagshelf, Label Studio, ratio")
        for name, mine in costs[0].items():
            other = costs[1][name]
            print(
                f"{name:24} {mine.cpu * 1000:8.1f} ({mine.wall * 1000:8.1f})"
                f" {other.cpu * 1000:9.1f} ({other.wall * 1000:9.1f})"
                f" {other.cpu / mine.cpu:5.1f}x ({other.wall / mine.wall:.1f}x)"
            )
        print(f"tagshelf's pass over the whole pool after a pause: {pool_seconds:.1f} CPU s")
        print(f"First start, s: {starts[0]:.1f}, {starts[1]:.1f}, {starts[1] / starts[0]:.1f}x")
        print(
            "Peak MB of the web process in the export:",
            *(f"{side['Export'].peak_mb:.0f}" for side in costs),
        )


if __name__ == "__main__":
    main()
