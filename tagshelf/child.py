"""What the supervisor starts: `web FD PROCESSES` or `worker QUEUE`."""

import os
import signal
import sys
import threading
from typing import Any

WEB_THREADS = 8
WORKER_NICENESS = {"quick": 5, "predict": 5, "webhooks": 5, "default": 10, "training": 15}


def _end_with_parent() -> None:
    """The supervisor holds the other end of standard input, until it dies in whatever way."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def serve_web(descriptor: str, processes: str) -> None:
    from gunicorn.app.base import BaseApplication

    class Server(BaseApplication):
        def load_config(self) -> None:
            options = {
                "bind": f"fd://{descriptor}",
                "workers": int(processes),
                "threads": WEB_THREADS,
                "worker_class": "gthread",
                "graceful_timeout": 3,
                "keepalive": 30,
                "timeout": 120,
                "loglevel": "error",
                "control_socket_disable": True,
            }
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            from tagshelf.wsgi import application

            return application

    Server().run()


def work(queue: str) -> None:
    from tagshelf.cli.server import worker

    os.nice(WORKER_NICENESS[queue])  # annotators come first
    worker(["--queues", queue])


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    role, *arguments = sys.argv[1:]
    if role == "web":
        serve_web(*arguments)
    else:
        work(*arguments)
