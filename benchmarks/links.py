"""The linker's precision and recall, and its speed beside spaCy's PhraseMatcher.

    python -m benchmarks.links accuracy [--part dev] [--mistakes]
    python -m benchmarks.links speed [--data DIR] [--noun-phrases]      # needs the `bench` extra

benchmarks/labels/README.md describes the model-labelled sentences.
"""

import csv
import gc
import json
import random
import re
import statistics
import time
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

import click

from termbase.english import SMALL_WORDS
from termbase.linker.insertion import Rules, plan_links, splice
from termbase.linker.lexicon import NEVER_ALONE, Lexicon, Sense
from termbase.linker.terms_file import read_lexicon
from termbase.matcher import fold

LABELS = Path(__file__).parent / "labels"
ARTICLE_BYTES = 100_000


@click.group()
def main() -> None:
    pass


def read_sentence(line: str) -> tuple[str, str, set[tuple[int, int]]]:
    """Take "HG: A [drill]." apart into industry, text and the spans that deserve a link."""
    industry, marked = (line[:2], line[4:]) if re.match(r"[A-Z]{2}: ", line) else ("na", line)
    spans = {
        (match.start() - 2 * i, match.end() - 2 * i - 2)
        for i, match in enumerate(re.finditer(r"\[.*?]", marked))
    }
    return industry, re.sub(r"[][]", "", marked), spans


@main.command()
@click.option("--part", type=click.Choice(["dev", "test"]), default="test")
@click.option("--mistakes", is_flag=True, help="List the sentences that came out wrong.")
def accuracy(part: str, mistakes: bool) -> None:
    lexicon = read_lexicon(LABELS / "link_terms.csv", warn=print)
    lines = (LABELS / f"links_{part}.txt").read_text(encoding="utf-8").splitlines()
    right = made = wanted = naive_right = naive_made = 0
    for line in lines:
        industry, text, gold = read_sentence(line)
        links = plan_links(text, lexicon, Rules(industry=industry)).links
        found = {(link.start, link.end) for link in links}
        right, made, wanted = right + len(found & gold), made + len(found), wanted + len(gold)
        for match in lexicon.matcher.find(text):
            if not NEVER_ALONE.issuperset(match.types):
                naive_made += 1
                naive_right += any(start <= match.start < end for start, end in gold)
        if mistakes and found != gold:
            print("WRONG " if found - gold else "missed", line, [link.text for link in links])
    print(f"{len(lines)} sentences, {wanted} product mentions")
    print(f"precision {right / made:.1%} ({right} of {made}), recall {right / wanted:.1%}")
    print(f"linking every term: {naive_right / naive_made:.1%} of links fall on a product mention")


def large_dictionary(
    data: Path, size: int, noun_phrases: bool = False
) -> list[tuple[str, str, str]]:
    """Every labelled term of the title sets, filled up with runs of words from real titles."""
    terms = {}
    for path in sorted((data / "titles").glob("*.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            for span in row["spans"]:
                text = row["text"][span["start"] : span["end"]]
                terms[fold(text)] = (text, span["label"], row["industry"])
    with (data / "pools" / "pricerunner.csv").open(encoding="utf-8", newline="") as stream:
        titles = [row["Product Title"].split() for row in csv.DictReader(stream)]
    rng = random.Random(0)
    while len(terms) < size:
        words = rng.choice(titles)
        start = rng.randrange(len(words))
        run = words[start : start + rng.randint(2, 8)]
        if len(run) > 1 and (not noun_phrases or SMALL_WORDS.isdisjoint((run[0], run[-1]))):
            text = " ".join(run)
            terms.setdefault(fold(text), (text, rng.choice(["PI", "PF", "PC", "PL"]), "CE"))
    return list(terms.values())


def articles(data: Path, count: int) -> list[list[str]]:
    """Paragraphs of WebPT's pages, cut into articles of 100 kB."""
    found: list[list[str]] = [[]]
    size = 0
    for path in sorted((data / "webpt" / "csv").glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as stream:
            for text in (row["text"] for row in csv.DictReader(stream) if len(row["text"]) > 200):
                if size >= ARTICLE_BYTES:
                    found, size = [*found, []], 0
                found[-1].append(text)
                size += len(text.encode())
    return found[:count]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


@main.command()
@click.option("--data", type=Path, default="../shared/data")
@click.option("--terms", "size", default=500_000)
@click.option("--noun-phrases", is_flag=True, help="No filler starts or ends with a function word.")
def speed(data: Path, size: int, noun_phrases: bool) -> None:
    import spacy
    from spacy.matcher import PhraseMatcher

    terms = large_dictionary(data, size, noun_phrases)
    start = time.process_time()
    url = "https://shop.example/search?q={query}"
    lexicon = Lexicon((fold(text), Sense(label, industry, url)) for text, label, industry in terms)
    loaded = time.process_time()
    nlp = spacy.blank("en")
    phrases = PhraseMatcher(nlp.vocab, attr="LOWER")
    for text, label, _ in terms:
        phrases.add(label, [nlp.make_doc(text)])
    print(f"{len(terms):,} terms load in {loaded - start:.1f} s;", end=" ")
    print(f"in spaCy {time.process_time() - loaded:.1f} s")
    nlp = spacy.blank("en", vocab=nlp.vocab)  # the terms have filled the first tokenizer's cache
    gc.collect()
    gc.freeze()  # neither side should pay for walking the other's tables

    def link(html: str) -> str:
        return splice(html, plan_links(html, lexicon, Rules()).links)

    def match(text: str) -> object:
        return phrases(nlp.make_doc(text))

    warm_up, *timed = articles(data, 16)
    link("\n".join(warm_up))
    match("\n".join(warm_up))
    ours, theirs, links = [], [], []
    for paragraphs in timed:
        html = "\n".join(f"<p>{escape(text, quote=False)}</p>" for text in paragraphs)
        ours.append(seconds(partial(link, html)))
        theirs.append(seconds(partial(match, "\n".join(paragraphs))))
        links.append(link(html).count("</a>"))
    ratios = [slow / fast for slow, fast in zip(theirs, ours, strict=True)]
    print(f"medians of {len(timed)} articles of 100 kB, {statistics.median(links)} links each:")
    print(f"tagshelf {statistics.median(ours) * 1000:.1f} ms,", end=" ")
    print(f"spaCy {statistics.median(theirs) * 1000:.1f} ms")
    print(f"{statistics.median(ratios):.1f}x faster ({min(ratios):.1f} to {max(ratios):.1f})")


if __name__ == "__main__":
    main()
