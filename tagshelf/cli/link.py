"""`tagshelf link`: insert affiliate links into a file, with no database or server."""

import sys
from pathlib import Path

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=FILE)
@click.option("--terms", type=FILE, required=True, help="A table of term, type, url [, industry].")
@click.option(
    "--industry", default="na", help="The text's industry, which settles ambiguous terms."
)
@click.option(
    "--max-links", type=click.IntRange(min=0), help="The most links that the page may have."
)
@click.option("--first-only", is_flag=True, help="Link only the first mention of each product.")
def link(file: Path, terms: Path, industry: str, max_links: int | None, first_only: bool) -> None:
    """Print FILE with links on its product terms. All other bytes stay as they were."""
    from annotation.dom import encoding_of
    from termbase.linker.insertion import Rules, check_length, link_bytes
    from termbase.linker.terms_file import INDUSTRY_CODES, read_lexicon

    rules = Rules(
        industry=INDUSTRY_CODES.read(industry), max_links=max_links, first_only=first_only
    )
    check_length(file.stat().st_size)
    data = file.read_bytes()
    lexicon = read_lexicon(terms, warn=lambda message: click.echo(message, err=True))
    linked, count = link_bytes(data, encoding_of(data), lexicon, rules) if data else (data, 0)
    sys.stdout.buffer.write(linked)
    click.echo(f"Added {count:,} link{'' if count == 1 else 's'}.", err=True)
