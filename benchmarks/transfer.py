"""Import, export and undo at growing sizes, and how long an annotator waits meanwhile.

    python -m benchmarks.transfer --sizes 10000 100000 1000000

Each size gets an empty data folder on SQLite or, with DATABASE_URL set, a throwaway database on
that PostgreSQL server, which must run on this machine so that its CPU time can be added. The
commands run as processes of their own, so their times include start-up, which is shown apart.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from annotation.formats.titles import read_titles
from benchmarks.servers import EMBEDDED, first_words, postgres_clock, throwaway_database

UNDO = """
from tagshelf.startup import open_database
open_database()
from annotation import projects
from annotation.imports import runs
project = projects.named("Big")
runs.undo(project.imports.get(), wake_worker=False)
runs.settle(project)
assert not project.items.exists()
"""

# Answers ten times a second until its standard input closes, and prints how long each took.
ANNOTATOR = """
import select, sys, time
from tagshelf.startup import open_database
open_database()
from django.contrib.auth.models import User
from annotation import answers, assignments, projects
project, (user, _) = projects.named("Small"), User.objects.get_or_create(username="ana")
print("ready", flush=True)
while not select.select([sys.stdin], [], [], 0.1)[0]:
    start = time.perf_counter()
    answers.submit(project, assignments.take(project, user)[0], {"spans": []})
    print(time.perf_counter() - start)
"""


def rows(titles: list[str], size: int) -> Iterator[str]:
    """Distinct titles, each with a prediction on its first three words."""
    rng = random.Random(0)
    for number in range(size):
        text = f"{titles[number % len(titles)]} #{number}"
        suggestion = {"spans": first_words(text), "confidence": rng.random(), "model": "v1"}
        yield json.dumps({"text": text, "suggestion": suggestion}) + "\n"


@contextmanager
def database_clock(url: str) -> Iterator[Callable[[], float]]:
    if not url:
        yield lambda: 0
        return

    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        yield postgres_clock(connection)


def cost(env: dict[str, str], *arguments: str) -> tuple[float, float, float]:
    """CPU seconds with the database's, wall seconds and peak megabytes of one Python process."""
    with database_clock(env["DATABASE_URL"]) as clock:
        before = clock()
        cpu, wall, peak = own_cost(env, *arguments)
        time.sleep(0.5)  # a connection's time counts once the server has ended its process
        return cpu + clock() - before, wall, peak


def own_cost(env: dict[str, str], *arguments: str) -> tuple[float, float, float]:
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments],
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(arguments)}")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(titles: list[str], size: int, home: Path, url: str) -> None:
    env = os.environ | EMBEDDED | {"TAGSHELF_HOME": str(home), "DATABASE_URL": url}

    def tagshelf(*arguments: str) -> tuple[float, float, float]:
        return cost(env, "-m", "tagshelf", *arguments)

    for name, count in (("small", 10_000), ("big", size)):
        with (home / f"{name}.jsonl").open("w") as file:
            file.writelines(rows(titles, count))
    tagshelf("import", str(home / "small.jsonl"), "--project", "Small")
    costs = {"start-up": tagshelf("export", "--project", "Small", "--format", "conll")}

    with subprocess.Popen(
        [sys.executable, "-c", ANNOTATOR],
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as annotator:
        assert annotator.stdout
        annotator.stdout.readline()
        costs["import"] = tagshelf("import", str(home / "big.jsonl"), "--project", "Big")
        waits = sorted(1000 * float(line) for line in annotator.communicate()[0].split())

    for name in ("jsonl", "label-studio", "xlsx"):
        costs[f"export {name}"] = tagshelf("export", "--project", "Big", "--format", name)
    costs["undo"] = cost(env, "-c", UNDO)

    for step, (cpu, wall, peak) in costs.items():
        rate = "" if step == "start-up" else f"{size / max(cpu - costs['start-up'][0], 0.01):,.0f}"
        print(f"| {size:,} | {step} | {cpu:.1f} | {wall:.1f} | {rate} | {peak:.0f} |")
    print(
        f"{len(waits)} answers during the import took {statistics.median(waits):.0f} ms (median), "
        f"{waits[int(0.95 * len(waits))]:.0f} ms (p95) and {waits[-1]:.0f} ms at most.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    titles = [title.text for title in read_titles(arguments.data / "pools/pricerunner.csv")]
    print("| Titles | Step | CPU s | Wall s | Titles a CPU second, less start-up | Peak MB |")
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as home, throwaway_database() as url:
            measure(titles, size, Path(home), url)


if __name__ == "__main__":
    main()
