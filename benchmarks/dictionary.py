"""CPU time of the dictionary's screens at 500,000 terms, on a scratch SQLite database.

python -m benchmarks.dictionary [--data DIR] [--terms N] [--products N]
"""

import csv
import os
import statistics
import tempfile
from collections.abc import Callable
from html import escape
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click

from benchmarks.links import articles, large_dictionary, seconds


def once(name: str, work: Callable[[], object]) -> None:
    print(f"{name}: {seconds(work):.1f} s", flush=True)


def add_products(project: Any, data: Path, count: int) -> None:
    """PriceRunner's titles, repeated with a number after them."""
    from django.db import transaction

    from annotation.models import Item, Product
    from foundation.batching import batches

    with (data / "pools" / "pricerunner.csv").open(encoding="utf-8", newline="") as stream:
        titles = [row["Product Title"] for row in csv.DictReader(stream)]
    for some in batches(enumerate(islice(cycle(titles), count)), 5000):
        with transaction.atomic():
            items = Item.objects.bulk_create(
                Item(project=project, text=f"{text} {n // len(titles)}", digest=n)
                for n, text in some
            )
            Product.objects.bulk_create(
                Product(project=project, item=i, source_id=i.pk, url=f"https://s.example/{i.pk}")
                for i in items
            )


def measure(data: Path, size: int, products: int) -> None:
    from django.contrib.auth.models import User
    from django.urls import reverse
    from rest_framework.test import APIClient

    from annotation import projects
    from termbase import dictionaries, editing, offers

    user = User.objects.create_superuser("admin")
    project = projects.create("Large", "titles")
    terms = [
        editing.NewTerm(*term)
        for term in large_dictionary(data, size, noun_phrases=True)
        if len(term[0]) < 200
    ]
    once(f"adding {len(terms):,} terms", lambda: editing.add_terms(project, terms, user))
    once("building the whole matcher", lambda: dictionaries.matcher_for(project))
    add_products(project, data, products)
    once(f"indexing {products:,} products", lambda: offers.index_products(project))

    client = APIClient(HTTP_HOST="localhost")
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    term = dictionaries.terms_of(project).latest("pk").pk
    article = "".join(f"<p>{escape(text)}</p>" for text in articles(data, 1)[0])
    requests: list[tuple[str, str, str, list[int], dict[str, Any]]] = [
        ("list", "get", "dictionary", [], {}),
        ("last page", "get", "dictionary", [], {"page": size // 50}),
        ("search, common word", "get", "dictionary", [], {"q": "black"}),
        ("search, one hit or none", "get", "dictionary", [], {"q": "ryobi"}),
        ("filter", "get", "dictionary", [], {"type": "BN", "industry": "FD"}),
        ("term", "get", "term", [term], {}),
        ("spellings", "get", "spellings", [], {}),
        ("hint", "get", "api-hint", [], {"text": "samsung"}),
        ("edit", "patch", "api-term", [term], {"type": "BN"}),
        ("retire", "post", "api-actions", [], {"ids": [term], "action": "retire"}),
        ("links page", "get", "links", [], {}),
        ("link 100 kB, with offers", "post", "api-link", [], {"content": article}),
    ]
    for name, method, route, args, body in requests:
        url = reverse(f"termbase:{route}", args=[project.pk, *args])

        def send(method: str = method, url: str = url, body: Any = body) -> None:
            assert getattr(client, method)(url, body, format="json").status_code == 200

        print(
            f"{name}: {statistics.median(seconds(send) for _ in range(3)) * 1000:.0f} ms",
            flush=True,
        )


@click.command()
@click.option("--data", type=Path, default="../shared/data")
@click.option("--terms", default=500_000)
@click.option("--products", default=200_000)
def main(data: Path, terms: int, products: int) -> None:
    from tagshelf.startup import open_database

    with tempfile.TemporaryDirectory() as home:
        os.environ["TAGSHELF_HOME"] = home
        os.environ.pop("DATABASE_URL", None)
        open_database()
        measure(data, terms, products)


if __name__ == "__main__":
    main()
