"""`tagshelf pages`: train, apply and score page models, with no database or server."""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
from platformdirs import user_cache_path

from annotation.trees import Page
from foundation.batching import batches
from foundation.errors import Refused
from learning import folders
from learning.errors import EncoderUnavailable
from learning.pages.config import PRESETS
from tagshelf.cli.progress import reporter

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILES_AT_ONCE = 16

webpt_folder = click.argument("webpt_dir", type=FOLDER)
split_number = click.option(
    "--split",
    "number",
    type=click.IntRange(min=0),
    required=True,
    metavar="N",
    help="Use the folder's split-N.json. WebPT has 0 to 4.",
)


@click.group()
def pages() -> None:
    """Find the product types that web pages list."""


@pages.command()
@webpt_folder
@split_number
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The model's folder.")
@click.option("--preset", type=click.Choice(list(PRESETS)), default="best", show_default=True)
def train(webpt_dir: Path, number: int, out: Path, preset: str) -> None:
    """Train a model on a split's train and valid parts."""
    from annotation.formats import webpt

    folders.check_target(out)
    split = webpt.read_split(webpt_dir, number)

    from learning.pages import training

    model = training.train(
        split.train, split.valid, config=PRESETS[preset], cache=cache_folder(), progress=reporter()
    )
    model.save(out)
    click.echo(f"Saved a model of {len(split.train) + len(split.valid)} pages in {out}.", err=True)


@pages.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--interest", required=True, help="What the pages are about, such as camping.")
@click.option("--model", "folder", type=FOLDER, help="A model folder. [default: the starter model]")
def extract(files: tuple[str, ...], interest: str, folder: Path | None) -> None:
    """Print a JSON line for each product type in HTML files or WebPT node CSVs."""
    from annotation.formats.writers import jsonl_chunks
    from learning.pages import rules, starter
    from learning.pages.model import PageModel

    if not interest.strip():
        raise Refused("--interest is empty. Say what the pages are about, such as camping.")
    model: PageModel | None = PageModel.load(folder or starter.FOLDER, cache_folder())
    problems: list[str] = []
    for batch in batches(_read(files, interest, problems), FILES_AT_ONCE):
        try:
            predictions = model.predict([page for _, page in batch]) if model else []
        except EncoderUnavailable as error:
            if folder:
                raise
            click.echo(f"{error} Using the rules, which are less accurate.", err=True)
            model, predictions = None, []
        found = [{node: p.probabilities[node] for node in p.positives} for p in predictions]
        found = found or [rules.label(page.nodes) for _, page in batch]
        rows = (
            {"file": name, "node": n.id, "text": n.text.strip(), "confidence": round(own[n.id], 4)}
            for (name, page), own in zip(batch, found, strict=True)
            for n in page.nodes
            if n.id in own
        )
        for chunk in jsonl_chunks(rows):
            click.echo(chunk, nl=False)
    if problems:
        raise Refused("\n".join(problems))


@pages.command("eval")
@webpt_folder
@split_number
@click.option("--model", "folder", type=FOLDER, required=True, help="A model folder.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def evaluate(webpt_dir: Path, number: int, folder: Path, as_json: bool) -> None:
    """Score a model on a split's test part: node precision, recall and F1."""
    from annotation.formats import webpt
    from learning.pages.model import PageModel
    from learning.pages.predictions import score
    from learning.pages.texts import interest_key

    test = webpt.read_split(webpt_dir, number).test
    if not test:
        raise Refused(f"Split {number} of {webpt_dir} has no labelled page in its test part.")
    model = PageModel.load(folder, cache_folder())
    if seen := {interest_key(page.interest) for page in test} & set(model.interests):
        message = f"The model trained on {len(seen)} of the test interests, so this flatters it."
        click.echo(message, err=True)
    counts = score(test, (p.positives for p in model.predict(test, reporter())))
    if as_json:
        click.echo(json.dumps(counts.as_dict() | {"pages": len(test)}))
    else:
        click.echo(
            f"Precision {counts.precision:.2f}, recall {counts.recall:.2f}, F1 {counts.f1:.2f} "
            f"({counts.support:,} product types on {len(test):,} pages)"
        )


def cache_folder() -> Path:
    home = os.environ.get("TAGSHELF_HOME")
    return Path(home).expanduser() / "cache" if home else user_cache_path("tagshelf")


def _read(files: tuple[str, ...], interest: str, problems: list[str]) -> Iterator[tuple[str, Page]]:
    """A file that cannot be read goes to `problems`, so that it does not stop the others."""
    from annotation import dom
    from annotation.formats import sources, webpt

    for name in files:
        try:
            for source in sources.unpack(replace(sources.load(Path(name)), name=name)):
                if webpt.is_node_csv(source) or source.suffix in (".csv", ".tsv"):
                    page = webpt.read_page(source, interest)
                else:
                    page = Page(dom.parse(source.data).nodes, interest)
                yield source.name if source.name.startswith(name) else name, page
        except Refused as error:
            problems.append(str(error) if name in str(error) else f"{name}: {error}")
