"""Showing a long command's progress."""

import click

from learning.progress import Progress


def reporter() -> Progress:
    """Print each stage to stderr as it starts, and then at every tenth."""
    shown: set[tuple[str, int]] = set()

    def report(done: float, stage: str) -> None:
        tenth = int(10 * done)
        if (stage, tenth) not in shown:
            shown.add((stage, tenth))
            click.echo(f"{stage}: {10 * tenth}%", err=True)

    return report
