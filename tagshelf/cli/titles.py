"""`tagshelf titles`: train, parse and evaluate with files alone, no database."""

import json
import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from foundation.errors import Refused
from tagshelf.cli.progress import reporter

if TYPE_CHECKING:
    from annotation.spans import Title
    from learning.scoring import Report

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_PARSE_AT_ONCE = 4096


@click.group()
def titles() -> None:
    """Train, run and score title models on files."""


@titles.command()
@click.argument("files", nargs=-1, required=True, type=_FILE)
@click.option("--out", required=True, type=_FOLDER, help="The model folder to write.")
@click.option(
    "--preset",
    type=click.Choice(["paper", "fast", "best"]),
    default="best",
    show_default=True,
    help="paper: Melli's ensemble. fast: CRFs, in seconds. best: CRFs and an encoder, in minutes.",
)
def train(files: tuple[Path, ...], out: Path, preset: str) -> None:
    """Train a model on the labelled titles in FILES."""
    from learning import folders
    from learning.scoring import GATE
    from learning.titles import training

    folders.check_target(out)
    labelled = [title for file in files for title in _with_covers(_labelled(file))]
    model = training.train(labelled, preset, progress=reporter())
    model.save(out)
    click.echo(
        f"Saved a {preset} model of {', '.join(model.types)} in {out}. "
        f"F1 on {model.scores['items']:,} held-out titles: {model.scores['f1']:.1f}.",
        err=True,
    )
    if not model.passes_gate:
        click.echo(f"That misses the gate of {GATE}: label more titles before use.", err=True)


@titles.command()
@click.argument("file", type=_FILE)
@click.option(
    "--model", "folder", type=_FOLDER, help="A model folder. [default: the starter model]"
)
def parse(file: Path, folder: Path | None) -> None:
    """Write a JSON line for each title in FILE, in the same order."""
    from annotation.formats.titles import read_titles
    from annotation.formats.writers import jsonl_chunks
    from learning.titles import starter
    from learning.titles.model import TitleModel

    model = TitleModel.load(folder or starter.FOLDER)
    unread = iter(read_titles(file))
    while chunk := list(islice(unread, _PARSE_AT_ONCE)):
        rows = (
            {
                "text": title.text,
                "industry": title.industry,
                "spans": [
                    span._replace(confidence=round(span.confidence, 4))._asdict()
                    for span in found.spans
                ],
            }
            for title, found in zip(chunk, model.parse(chunk), strict=True)
        )
        sys.stdout.buffer.writelines(jsonl_chunks(rows))
    sys.stdout.buffer.flush()


@titles.command("eval")
@click.argument("file", type=_FILE)
@click.option("--model", "folder", type=_FOLDER, required=True, help="A model folder.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON in place of a table.")
def evaluate(file: Path, folder: Path, as_json: bool) -> None:
    """Score a model on the labelled titles in FILE, by exact spans."""
    from learning.scoring import score_spans
    from learning.titles.model import TitleModel

    model = TitleModel.load(folder)
    labelled = _labelled(file)
    report = score_spans(labelled, (found.spans for found in model.parse(labelled)))
    if seen := sum(model.has_seen(title.text) for title in labelled):
        click.echo(f"The model trained on {seen:,} of these titles, which flatters it.", err=True)
    click.echo(json.dumps(report.as_dict(), indent=1) if as_json else _table(report))


def _labelled(file: Path) -> list["Title"]:
    from annotation.formats.titles import read_titles

    labelled = [title for title in read_titles(file) if title.spans is not None]
    if not any(title.spans for title in labelled):
        raise Refused(f"{file} has no labelled titles. Give a file whose titles have spans.")
    return labelled


def _with_covers(labelled: list["Title"]) -> list["Title"]:
    """A file that does not say which types it covers is taken to cover those that it holds."""
    from learning.titles.folds import types_in

    held = frozenset(types_in(labelled))
    return [title._replace(covers=held) if title.covers is None else title for title in labelled]


def _table(report: "Report") -> str:
    rows = [
        (f"{report.items:,} titles", report.overall),
        *((f"type {name}", counts) for name, counts in sorted(report.by_type.items())),
        *((f"industry {name}", counts) for name, counts in sorted(report.by_industry.items())),
    ]
    width = max(len(name) for name, _ in rows)
    lines = [
        f"{name:{width}} {c.precision:10.1f} {c.recall:7.1f} {c.f1:6.1f} {c.support:7,}"
        for name, c in rows
    ]
    return "\n".join([f"{'':{width}}  precision  recall     F1   spans", *lines])
