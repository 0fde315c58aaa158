"""Throwaway servers on this machine, and what their work costs."""

import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import psutil

# A benchmark must not write into the installation that the shell's variables name.
EMBEDDED = {"DATABASE_URL": "", "CELERY_BROKER_URL": "", "TAGSHELF_S3_BUCKET": ""}


def open_scratch_database(home: Path | str, url: str = "") -> None:
    """Point this process at an installation in `home`, on SQLite unless there is a `url`."""
    from tagshelf.startup import open_database

    os.environ.update(EMBEDDED, TAGSHELF_HOME=str(home), DATABASE_URL=url)
    open_database()


@contextmanager
def throwaway_database() -> Iterator[str]:
    """The address of a new database on the PostgreSQL server of DATABASE_URL, or "" for SQLite.

    The database that the variable names is only the way in: nothing in it is read or written.
    """
    server = urlsplit(os.environ.get("DATABASE_URL", ""))
    if server.scheme in ("", "sqlite"):
        yield ""
        return

    import psycopg

    name = f"tagshelf_benchmark_{secrets.token_hex(6)}"
    with psycopg.connect(server._replace(scheme="postgres").geturl(), autocommit=True) as way_in:
        way_in.execute(f"CREATE DATABASE {name}")
        try:
            yield server._replace(path=f"/{name}").geturl()
        finally:
            way_in.execute(f"DROP DATABASE {name} WITH (FORCE)")


def cpu_of(pid: int) -> float:
    """The seconds of CPU that a process has used, by Linux's clock for it."""
    return time.clock_gettime(~pid << 3 | 2)


def postgres_clock(connection: Any) -> Callable[[], float]:
    """A clock of the CPU time that PostgreSQL spends, which no process of ours shows.

    It counts the process that serves this connection, and all that have ended: parallel workers,
    autovacuum and closed connections. So nobody else should be using the server.
    """
    [pid] = connection.execute("SELECT pg_backend_pid()").fetchone()
    if not psutil.pid_exists(pid) or psutil.Process(pid).name() != "postgres":
        raise SystemExit("To measure PostgreSQL's time, run it on this machine, in no container.")
    server = psutil.Process(psutil.Process(pid).ppid())

    def clock() -> float:
        ended = server.cpu_times()
        return cpu_of(pid) + ended.children_user + ended.children_system

    return clock


def first_words(text: str) -> list[dict[str, Any]]:
    """What stands in for the model and the annotator alike."""
    words = zip(re.finditer(r"\S+", text), ("BN", "PL", "PI"), strict=False)
    return [{"start": word.start(), "end": word.end(), "label": label} for word, label in words]


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0
    peak_mb: float = 0


class Server:
    """A process tree with its files under `home`, and an HTTP client for it."""

    def __init__(self, home: Path) -> None:
        self.home = home
        home.mkdir(parents=True, exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.process: Any = None
        self.log = home / "server.log"
        # A new connection each time: on a reused one, Label Studio's replies wait for an ACK.
        fresh = httpx.Limits(max_keepalive_connections=0)
        self.client = httpx.Client(base_url=self.url, timeout=3600, trust_env=False, limits=fresh)

    def launch(self, command: list[str], env: Mapping[str, str], first_page: str) -> float:
        """Start, and return the seconds until `first_page` is served."""
        began = time.perf_counter()
        with self.log.open("w") as log:
            self.process = psutil.Popen(
                command, env=env, cwd=self.home, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        while self.process.poll() is None:
            with suppress(httpx.TransportError):
                self.client.get(first_page, follow_redirects=True).raise_for_status()
                return time.perf_counter() - began
            time.sleep(0.05)
        raise RuntimeError(self.log.read_text())

    def stop(self) -> None:
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            try:
                self.process.wait(30)
            except psutil.TimeoutExpired:
                self.process.kill()

    def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        response = self.client.request(method, path, **options)
        if not response.is_success:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text[:500]}")
        return response

    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def cpu(self) -> float:
        return sum(cpu_of(process.pid) for process in self.processes())

    def web_processes(self) -> list[psutil.Process]:
        return self.processes()

    @contextmanager
    def measure(self) -> Iterator[Cost]:
        cost, over, processes = Cost(), threading.Event(), self.web_processes()

        def watch_memory() -> None:
            while not cost.peak_mb or not over.wait(0.05):
                cost.peak_mb = max(
                    cost.peak_mb, sum(p.memory_info().rss for p in processes) / 2**20
                )

        threading.Thread(target=watch_memory, daemon=True).start()
        cpu, began = self.cpu(), time.perf_counter()
        try:
            yield cost
            cost.wall, cost.cpu = time.perf_counter() - began, self.cpu() - cpu
        finally:
            over.set()


class Tagshelf(Server):
    """`tagshelf serve` with default settings, unless `env` says otherwise."""

    def __init__(
        self, home: Path, env: Mapping[str, str] | None = None, python: str = sys.executable
    ) -> None:
        super().__init__(home)
        self.python = python
        self.env = {**os.environ, "TAGSHELF_HOME": str(home / "data"), **(env or {})}

    def start(self, *options: str, command: str = "serve") -> float:
        program = [self.python, "-m", "tagshelf", command, "--port", str(self.port), *options]
        return self.launch(program, self.env, "/signin/")

    def follow_link(self, purpose: str, **fields: str) -> None:
        """Use a link that the server printed as a browser would, and stay signed in."""
        (link,) = re.findall(rf"{purpose}.*\n +(\S+)", self.log.read_text())
        token = self.client.get(link).cookies["csrftoken"]
        self.client.post(link, data=fields, headers={"X-CSRFToken": token})
        self.client.headers["X-CSRFToken"] = self.client.cookies["csrftoken"]

    def create_admin(self) -> None:
        password = secrets.token_urlsafe()
        self.follow_link("Create your own admin", username="ada", password=password, again=password)

    def create_project(self, name: str, kind: str = "titles") -> str:
        """Return the start of the new project's endpoints."""
        project = self.call("POST", "/api/projects/", json={"name": name, "kind": kind}).json()
        return f"/api/projects/{project['id']}/"

    def child(self, role: str) -> psutil.Process:
        """The web server's or a worker's process, by the word on its command line."""
        return next(process for process in self.process.children() if role in process.cmdline()[3:])

    def web_processes(self) -> list[psutil.Process]:
        return self.child("web").children()

    def settle(self, api: str) -> None:
        """Wait until the project has no job left to do."""
        while any(not job["finished"] for job in self.call("GET", api + "jobs/").json()["results"]):
            time.sleep(1)
