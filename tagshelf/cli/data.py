"""`tagshelf import` and `tagshelf export`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from foundation.errors import Refused
from tagshelf.cli import with_database

if TYPE_CHECKING:
    from annotation.models import ImportRun

SHOWN_PROBLEMS = 100


def _say(words: str) -> None:
    """Messages quote users' files, whose control characters must not reach the terminal."""
    click.echo("".join(c if c.isprintable() else repr(c)[1:-1] for c in words), err=True)


def _pairs(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> Any:
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter(f"write it as {option.metavar}.")
    return dict(pair.split("=", 1) for pair in pairs)


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--project", "name", required=True, metavar="NAME", help="Created if it is new.")
@click.option("--interest", default="", help="For all pages. By default, each page's title.")
@click.option("--industry", default="", metavar="CODE", help="For titles whose row names none.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=COLUMN",
    callback=_pairs,
    help="Where to find title, id, url, brand, category, industry or quantity (clicks).",
)
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="NAME=TYPE",
    callback=_pairs,
    help="Map a label of the files to a term type. NAME= leaves it out.",
)
@click.option(
    "--encoding",
    default="",
    metavar="NAME",
    help="Of text files of titles, such as Windows-1251 or Shift-JIS. "
    "By default, UTF-8 or Windows-1252.",
)
@click.option("--no-header", "has_header", flag_value=False, default=True, help="Row 1 is data.")
@click.option("--clicks-only", is_flag=True, help="Set quantities, and add no title.")
@click.option("--all-types", is_flag=True, help="The labels cover the types they never use too.")
@with_database
def import_files(files: tuple[Path, ...], name: str, **options: Any) -> None:
    """Import titles or pages from files, archives or folders."""
    from annotation import projects
    from annotation.formats.sources import load
    from annotation.imports import runs, uploads
    from annotation.imports.options import Options

    # A pipe can be read only once.
    sources = [file if file.is_file() or file.is_dir() else load(file) for file in files]
    existing = projects.find(name)
    project = existing or projects.create(name, uploads.kind_of(sources))
    try:
        run = runs.import_now(project, sources, options=Options(**options), echo=_say)
        _report(run)
    except (Refused, OSError):
        if not existing and not project.items.exists():
            project.delete()  # so that the next try can choose the project's kind afresh
        raise


def _report(run: "ImportRun") -> None:
    from annotation.imports import reports
    from annotation.imports.staging import OTHER_ENCODING

    def with_option(words: str) -> str:
        return words.replace(OTHER_ENCODING, f"{OTHER_ENCODING} (--encoding NAME)")

    problems = run.problems.order_by("pk")
    for problem in problems[:SHOWN_PROBLEMS]:
        _say(f"{problem.file}{problem.place and ', '}{problem.place}: {problem.reason}")
    if (more := problems.count() - SHOWN_PROBLEMS) > 0:
        _say(f"… and {more:,} more, which the project's Import page lists.")
    if run.unknown_labels:
        _say(f"Map a label with, for example, --label '{run.unknown_labels[0]}=PF'.")
    if run.error:
        hint = " Choose with --column 'title=NAME'." if "which column" in run.error else ""
        raise Refused(with_option(reports.summary(run)) + hint)
    for words, value in reports.details(run):
        _say(f"{words}: {value}")
    for remark in reports.remarks(run):
        _say(with_option(remark))
    click.echo(reports.summary(run))


@click.command()
@click.option("--project", "name", required=True, metavar="NAME")
@click.option(
    "--format",
    "format_name",
    default="jsonl",
    show_default=True,
    metavar="FORMAT",
    help="For titles: jsonl, csv, xlsx, conll, huggingface, prodigy, label-studio, doccano, "
    "catalogue-csv or catalogue-xlsx. For pages: jsonl or webpt.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file instead of standard output.",
)
@with_database
def export(name: str, format_name: str, out: Path | None) -> None:
    """Write every item of a project."""
    from annotation import projects
    from annotation.exports import formats
    from annotation.imports import runs

    project = projects.named(name)
    runs.settle(project, _say)  # never export half an import
    filename, chunks = formats.export(project, format_name.lower())
    if out is None and filename.endswith((".xlsx", ".zip")) and sys.stdout.isatty():
        raise Refused(f"This format is not text. Add --out {filename}.")
    if out is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    else:
        _write_whole(out, chunks)


def _write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """An export that fails half way leaves an earlier file of that name as it was."""
    partial = path if path.exists() and not path.is_file() else path.with_name(f".{path.name}.part")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
        if partial != path:
            partial.replace(path)
    finally:
        if partial != path:
            partial.unlink(missing_ok=True)
