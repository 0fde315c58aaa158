"""`tagshelf crowd`: crowd answers from any source, with no database."""

from pathlib import Path

import click

from foundation.errors import Refused


@click.group()
def crowd() -> None:
    """Work with crowd answers."""


@crowd.command()
@click.argument("answers", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--rule",
    type=click.Choice(["paper", "model"]),
    default="model",
    show_default=True,
    help="paper: the majority decides. model: answers are weighed by their worker's reliability.",
)
@click.option(
    "--workers",
    "workers_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write worker,answers,quality,blocked to this CSV file.",
)
def aggregate(answers: Path, rule: str, workers_file: Path | None) -> None:
    """Turn a CSV of item,worker,answer into one of item,answer,confidence."""
    from annotation.formats.writers import csv_chunks
    from crowd.quality import tables

    if workers_file and workers_file.exists() and workers_file.samefile(answers):
        raise Refused(f"--workers would overwrite the answers in {answers}. Name another file.")
    decisions, workers = tables.aggregate(tables.read_answers(answers), rule)
    if workers_file:
        judged = (
            (name, worker.answers, round(worker.quality, 4), int(bool(worker.evidence)))
            for name, worker in workers.items()
        )
        header = ["worker", "answers", "quality", "blocked"]
        workers_file.write_bytes(b"".join(csv_chunks(header, judged)))
    rows = ((item, answer, round(confidence, 4)) for item, answer, confidence in decisions)
    for chunk in csv_chunks(["item", "answer", "confidence"], rows):
        click.echo(chunk, nl=False)
