"""Commands that keep running: `serve`, `demo` and `worker`."""

import os
import warnings
from collections.abc import Callable

import click


def _server_options(command: Callable[..., None]) -> Callable[..., None]:
    port = click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
    host = click.option("--host", default="127.0.0.1", show_default=True, help="Listen here.")
    return port(host(command))


@click.command()
@_server_options
@click.option("--web-processes", default=1, show_default=True, type=click.IntRange(1))
@click.option("--workers/--no-workers", default=True, help="Leave jobs to `tagshelf worker`.")
def serve(host: str, port: int, web_processes: int, workers: bool) -> None:
    """Run the web server, the workers and the scheduler."""
    _run(host, port, web_processes, workers, with_samples=False)


@click.command()
@_server_options
def demo(host: str, port: int) -> None:
    """Run everything, with sample projects to try."""
    _run(host, port, 1, True, with_samples=True)


def _run(host: str, port: int, web_processes: int, workers: bool, with_samples: bool) -> None:
    everywhere = host in ("0.0.0.0", "::")
    shown = "127.0.0.1" if everywhere else f"[{host}]" if ":" in host else host
    os.environ.setdefault("TAGSHELF_URL", f"http://{shown}:{port}")

    from tagshelf.startup import claim_folder, open_database

    open_database()

    from tagshelf import supervisor, welcome

    with claim_folder(alone=False), supervisor.listen(host, port) as listener:
        greeting = welcome.to_demo() if with_samples else welcome.to_installation()
        supervisor.run(listener, web_processes, workers, lambda: click.echo(greeting))


@click.command()
@click.option(
    "--queues",
    default="quick,default,training,predict,webhooks",
    show_default=True,
    help="The queues to take jobs from, separated by commas.",
)
def worker(queues: str) -> None:
    """Run one worker."""
    from tagshelf.startup import load_django

    load_django()

    from jobs.broker import app
    from jobs.registry import QUEUES

    if unknown := set(queues.split(",")) - set(QUEUES):
        raise click.BadParameter(f"There is no queue “{min(unknown)}”. Use {', '.join(QUEUES)}.")
    # Celery warns at length when it runs as root, once for each worker. `serve` says it in a line.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    alone = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={queues}", *alone])
