"""Read titles from a file of any format."""

from collections.abc import Callable, Iterator
from pathlib import Path

from annotation.codes import NO_INDUSTRY
from annotation.formats import catalogues, columns, merchant, records, tagged
from annotation.formats.categories import default_industry
from annotation.formats.detect import Shape, is_side_file, shape_of
from annotation.formats.rows import Layout, Problem, Reading, TitleRow
from annotation.formats.sources import Source, lines, load, text_of, unpack
from annotation.spans import Title
from foundation.errors import Refused

# A bad cell in a column that `Title` has no place for must not cost the title.
_TITLES_ONLY = Layout(dict.fromkeys(("id", "url", "brand", "quantity"), ""))


def open_titles(source: Source, layout: Layout) -> Reading:
    """Start reading one unpacked file. A bad row is a `Problem`; a bad file raises `Refused`."""
    match shape_of(source):
        case Shape.TABLE:
            return catalogues.read_catalogue(source, layout)
        case Shape.JSON:
            return records.read_json(text_of(source), layout)
        case Shape.XML:
            return merchant.read_feed(source, layout)
        case Shape.CONLL:
            return tagged.read_conll(text_of(source))
        case Shape.TEXT:
            return Reading("text", _plain_rows(text_of(source)))
        case Shape.HTML | Shape.WARC:
            raise Refused(f"{source.name} holds web pages, not titles.")
    raise Refused(
        f"{source.name} cannot be read. Save it as CSV, TSV, xlsx, JSON, JSONL or plain text."
    )


def _plain_rows(text: str) -> Iterator[TitleRow | Problem]:
    for number, line in enumerate(lines(text), 1):
        if title := line.lstrip("\ufeff").strip():
            try:
                yield columns.title_row(number, title)
            except Refused as error:
                yield Problem(number, str(error))


def in_file(name: str, error: Refused) -> Refused:
    """Make sure that an error names the file that it is about."""
    if name not in str(error):
        error.args = (f"{name}: {error}",)
    return error


def read_titles(
    file: Path | Source, on_problem: Callable[[str], None] | None = None
) -> Iterator[Title]:
    """Every title in input order. A bad row raises `Refused`, unless `on_problem` takes it."""
    for source in unpack(load(file)):
        if is_side_file(source):
            continue
        try:
            reading = open_titles(source, _TITLES_ONLY)
            for row in reading.rows:
                if isinstance(row, Problem):
                    message = f"{source.name}, {reading.unit} {row.line}: {row.reason}"
                    if on_problem is None:
                        raise Refused(message)
                    on_problem(message)
                else:
                    industry = row.industry or default_industry(row.category) or NO_INDUSTRY
                    spans = None if row.spans is None else tuple(row.spans)
                    yield Title(row.text, industry, spans, row.covers)
        except Refused as error:
            raise in_file(source.name, error) from None
