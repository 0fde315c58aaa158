"""How often cleaning turns a WebPT product-type node into exactly the right product types.

    python -m benchmarks.catalogue [--data DIR] [--part dev] [--mistakes]

benchmarks/labels/README.md describes the model-labelled samples.
"""

import csv
import string
from pathlib import Path

import click

from termbase.catalogue.cleaning import product_types
from termbase.matcher import fold
from termbase.spelling import variant_key

LABELS = Path(__file__).parent / "labels"


def node_text(data: Path, file: str, node: str) -> str:
    with (data / "webpt" / "csv" / f"{file}.csv").open(encoding="utf-8", newline="") as stream:
        return next(row["text"] for row in csv.DictReader(stream) if row["node_id"] == node)


def as_written(text: str) -> str:
    return text.lower().strip(string.punctuation + string.whitespace)


def is_right(found: list[str], label: str) -> bool:
    """Every labelled type is found in one of its accepted forms, and nothing else is."""
    if not found:
        return label.startswith("-|")
    wanted = [{variant_key(fold(form)) for form in each.split("|")} for each in label.split(";")]
    return len(found) == len(wanted) and all(
        variant_key(fold(name)) in forms for name, forms in zip(found, wanted, strict=True)
    )


@click.command()
@click.option("--data", type=Path, default="../shared/data")
@click.option("--part", type=click.Choice(["dev", "test"]), default="test")
@click.option("--mistakes", is_flag=True, help="List the nodes that came out wrong.")
def main(data: Path, part: str, mistakes: bool) -> None:
    with (LABELS / f"product_types_{part}.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    results = []
    for row in rows:
        text = node_text(data, row["file"], row["node"])
        label = as_written(text) if row["types"] == "=" else row["types"]
        found = product_types(text)
        results.append((is_right(found, label), is_right([as_written(text)], label)))
        if mistakes and not results[-1][0]:
            print(f"{text.strip()[:90]!r} gave {found}, not {label!r}")
    for name, scores in (
        ("cleaning", [cleaned for cleaned, _ in results]),
        ("lower-casing alone", [plain for _, plain in results]),
        ("cleaning, where lower-casing is wrong", [ok for ok, plain in results if not plain]),
    ):
        print(f"{name}: {sum(scores)} of {len(scores)} right ({sum(scores) / len(scores):.1%})")


if __name__ == "__main__":
    main()
