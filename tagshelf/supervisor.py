"""`tagshelf serve`: keeps the web server and the workers alive, and is the scheduler."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from django.db import connection
from django.db.models import F

from foundation.errors import Refused
from jobs import leases
from jobs.models import Job
from jobs.registry import QUEUES

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_RESTARTS = 2


class Child:
    """A process in a group of its own, so that it and all it has started can be ended together."""

    def __init__(self, name: str, arguments: Sequence[str], keep: Sequence[int] = ()) -> None:
        self.name, self._arguments, self._keep = name, arguments, keep
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        # -P keeps a folder named like one of our packages, in the current one, from hiding it.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tagshelf.child", *self._arguments],
            stdin=subprocess.PIPE,
            pass_fds=self._keep,
            process_group=0,  # not a session: Linux would then ignore the workers' niceness
        )

    def restart_if_dead(self) -> None:
        rested = time.monotonic() - self._started > SECONDS_BETWEEN_RESTARTS
        if rested and self.process.poll() is not None:
            logger.warning(
                "The %s stopped (%s). Restarting it.", self.name, self.process.returncode
            )
            dead = self.stop()
            self._start()
            leases.recover(Job.objects.filter(worker=dead))

    def stop(self, grace: float = 0) -> str:
        """End the process, and return the name under which it held jobs."""
        if grace:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(grace)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        return leases.worker_name(self.process.pid)


def listen(host: str, port: int) -> socket.socket:
    """The supervisor holds the port, so that requests wait while the web server restarts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Refused(
            f"Cannot listen on {host}:{port} ({reason}). Choose another --port or --host."
        ) from error


def run(
    listener: socket.socket, web_processes: int, workers: bool, announce: Callable[[], None]
) -> None:
    """Serve until Ctrl-C. Jobs that are cut short go on at the next start."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())

    web = Child(
        "web server", ["web", str(listener.fileno()), str(web_processes)], [listener.fileno()]
    )
    hands: dict[str, Child] = {}

    def hire(waiting: Collection[str] = ()) -> None:
        for queue in QUEUES if workers else ():
            # Most installations never call a webhook, and can spare that worker's memory.
            if queue not in hands and (queue != "webhooks" or queue in waiting):
                hands[queue] = Child(f"{queue} worker", ["worker", queue])

    try:
        hire()
        announce()
        from jobs.scheduler import Scheduler  # loads Celery, which need not delay the web server

        scheduler = Scheduler()
        while not stopping.wait(1):
            try:
                for child in (web, *hands.values()):
                    child.restart_if_dead()
                hire(scheduler.tick())
            except Exception:  # such as a full disk: the next tick may fare better
                logger.exception("The scheduler could not do its round")
                connection.close()
    finally:
        stopped = [hand.stop() for hand in hands.values()]
        web.stop(grace=4)
        cut_short = Job.objects.filter(worker__in=stopped, state=Job.State.RUNNING)
        cut_short.update(attempts=F("attempts") - 1)  # being stopped is not the job's fault
        leases.recover(cut_short)
