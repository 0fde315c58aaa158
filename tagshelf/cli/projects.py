"""Commands that run a project's loop: `retrain` and `cycle`."""

from functools import partial

import click

from tagshelf.cli import with_database

project_option = click.option("--project", "name", required=True, help="The project's name.")
tell = partial(click.echo, err=True)


@click.command()
@project_option
@with_database
def retrain(name: str) -> None:
    """Train on the project's labels, and promote the model if it is good enough."""
    from annotation import projects
    from jobs import queueing, running

    job = queueing.enqueue("learning.retrain", projects.named(name).pk, wake_worker=False)
    click.echo((running.run_here(job, tell).result or {})["message"])


@click.command()
@project_option
@click.option("--go-on", is_flag=True, help="Stop waiting for annotators, and retrain now.")
@with_database
def cycle(name: str, go_on: bool) -> None:
    """Start a turn of the weekly cycle, or continue it, until it needs people."""
    from annotation import projects
    from tagshelf.cycle import turns

    click.echo(turns.run_here(projects.named(name), tell, go_on))
