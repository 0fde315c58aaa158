"""The table of terms that `tagshelf link` reads."""

from collections.abc import Callable, Iterator
from pathlib import Path

from annotation.codes import INDUSTRIES, NO_INDUSTRY, TERM_TYPES
from annotation.formats.tables import read_table
from foundation.errors import Refused
from termbase.columns import COLUMNS, Codes
from termbase.linker.insertion import is_web_url
from termbase.linker.lexicon import Lexicon, Sense
from termbase.matcher import MAX_TERM_LENGTH, fold

TYPE_CODES = Codes("type", {each.code: each.name for each in TERM_TYPES})
INDUSTRY_CODES = Codes("industry", INDUSTRIES)


def read_lexicon(path: Path, warn: Callable[[str], None]) -> Lexicon:
    """A term whose URL is empty or not http(s) gets no link of its own, but serves as context."""
    lexicon = Lexicon(_entries(path, warn))
    if not lexicon.senses:
        warn(f"{path.name} has no terms.")
    elif not any(sense.url for senses in lexicon.senses.values() for sense in senses):
        warn(
            f"No term in {path.name} has a URL to link to. Fill in its url column, or use a "
            "project's Links page, which also links to your products."
        )
    return lexicon


def _entries(path: Path, warn: Callable[[str], None]) -> Iterator[tuple[str, Sense]]:
    required = {name: COLUMNS[name] for name in ("term", "type", "url")}
    for line, row in read_table(path, required, {"industry": COLUMNS["industry"]}):
        if not row["term"]:
            continue
        if len(row["term"]) > MAX_TERM_LENGTH:
            warn(f"{path.name}, line {line}: the term is too long, so it is not used.")
            continue
        try:
            label = TYPE_CODES.read(row["type"])
            industry = INDUSTRY_CODES.read(row["industry"] or NO_INDUSTRY)
        except Refused as error:
            raise Refused(f"{path.name}, line {line}: {error}") from None
        url = row["url"]
        if url and not is_web_url(url):
            warn(f"{path.name}, line {line}: the URL is not http or https, so it is not used.")
            url = ""
        yield fold(row["term"]), Sense(label, industry, url)
