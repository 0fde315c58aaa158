"""Figures for the page models: `python -m benchmarks.pages --help`.

Every accuracy figure starts from the public encoder, never from the starter model.
"""

import time
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from html import escape
from pathlib import Path
from statistics import fmean, median
from typing import Any

import click
import torch

from annotation import dom
from annotation.formats import webpt
from annotation.trees import HEADINGS, Node, Page, Tree
from learning.holdout import by_hash
from learning.pages import baselines, rules, starter
from learning.pages.config import BEST, PAPER, PRESETS, Config
from learning.pages.inputs import prepare
from learning.pages.model import PageModel
from learning.pages.predictions import score
from learning.pages.training import train
from learning.pages.trenc import Trenc
from tagshelf.cli.pages import cache_folder

# The paper's network and inputs, cut down until nine variants fit in minutes.
SMALL = replace(
    PAPER,
    encoder=BEST.encoder,
    encoder_layers=(4, 8),
    max_tokens=24,
    long_text_tokens=8,
    layers=2,
    d_model=64,
    d_ff=128,
    path_heads=("path",) * 2,
    sibling_heads=("sibling",) * 2,
    dropout=0.0,
    max_nodes=192,
    pre_norm=True,
    standardise=True,
    text_dropout=0.3,
    snapshots=1,
    separate_runs=True,
    epochs=3,
    batch_size=4,
    learning_rate=2e-3,
)
ABLATIONS: dict[str, dict[str, Any]] = {
    "none": {},
    **{name: {name: False} for name in ("interest", "tag", "text", "gating", "positions")},
    "path_attention": {"path_attention": False},
    "sibling_attention": {"sibling_attention": False},
    "both_attentions": {"path_attention": False, "sibling_attention": False},
}

Rule = Callable[[Node, bool], bool]
"""Whether a simulated team marks a node, given WebPT's label for it."""

HOUSE_RULES: dict[str, Rule] = {
    "WebPT's own labels": lambda node, marked: marked,
    "No heading counts": lambda node, marked: marked and node.tag not in HEADINGS,
    "Only names of one or two words": lambda node, marked: marked and len(node.text.split()) <= 2,
    "Every short h2 and h3 counts": lambda node, marked: (
        marked or (node.tag in ("h2", "h3") and 0 < len(node.text.split()) <= 3)
    ),
}

Method = Callable[[webpt.Split], Sequence[Set[int]]]
"""Learns from a split's train and valid parts, and labels its test part."""


@click.group()
@click.option("--data", type=click.Path(exists=True, path_type=Path), default="../shared/data")
@click.option("--threads", default=1, show_default=True)
@click.pass_context
def main(context: click.Context, data: Path, threads: int) -> None:
    torch.set_num_threads(threads)
    context.obj = data


@main.command()
@click.argument("name", type=click.Choice([*PRESETS, "mlp", "similarity", "rules"]))
@click.option("--split", "splits", multiple=True, type=click.IntRange(0, webpt.SPLITS - 1))
@click.pass_obj
def accuracy(data: Path, name: str, splits: tuple[int, ...]) -> None:
    """Test F1 on each of WebPT's five splits, or on those given."""
    methods: dict[str, Method] = {
        **{preset: trained(config) for preset, config in PRESETS.items()},
        "mlp": trained(baselines.MLP),
        "similarity": lambda s: baselines.similarity(s.valid, s.test, PAPER, cache_folder()),
        "rules": lambda s: [rules.label(page.nodes).keys() for page in s.test],
    }
    report(name, methods[name], data, splits)


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(list(ABLATIONS)))
@click.pass_obj
def ablations(data: Path, names: tuple[str, ...]) -> None:
    """The paper's ablations, on the small configuration."""
    for name in names or ABLATIONS:
        report(f"without {name}", trained(replace(SMALL, **ABLATIONS[name])), data)


@main.command()
@click.option("--rounds", default=3, show_default=True)
@click.pass_obj
def speed(data: Path, rounds: int) -> None:
    """Pages per CPU second from HTML bytes to labels, with no cached embedding."""
    hubs = [entry.page for entry in webpt.read_folder(data / "webpt")][::23]
    sets = {
        "WebPT pages as HTML": [as_html(page.nodes) for page in hubs],
        "saved HTML pages": [path.read_bytes() for path in sorted(data.glob("pages/*.html"))],
    }
    models = {name: untrained(config, hubs[0]) for name, config in PRESETS.items()}
    for title, files in sets.items():
        rates: dict[str, list[float]] = {name: [] for name in models}
        for _ in range(rounds):
            for name, model in models.items():
                began = time.process_time()
                model.predict([Page(dom.parse(file).nodes, "camping") for file in files])
                rates[name].append(len(files) / (time.process_time() - began))
        paper, best = median(rates["paper"]), median(rates["best"])
        click.echo(f"{len(files)} {title}: paper {paper:.2f}, best {best:.2f}, {best / paper:.1f}x")


@main.command("fine-tuning")
@click.option("--pages", "count", default=20, show_default=True)
@click.pass_obj
def fine_tuning(data: Path, count: int) -> None:
    """The starter on interests that it has not seen, then after new pages, under house rules."""
    pages = [e.page for e in webpt.read_folder(data / "webpt") if by_hash(e.page.interest)]
    model = PageModel.load(starter.FOLDER, cache_folder())

    def f1(judged: PageModel, test: list[Page]) -> float:
        return score(test, (p.positives for p in judged.predict(test))).f1

    click.echo(f"The starter: F1 {f1(model, pages):.1f} on {len(pages)} pages")
    for name, rule in HOUSE_RULES.items():
        ruled = [relabelled(page, rule) for page in pages]
        new, test = ruled[::2][:count], ruled[1::2]
        began = time.process_time()
        tuned = replace(train(new, start=model), cache=model.cache)
        seconds = time.process_time() - began
        click.echo(
            f"{name}: F1 on {len(test)} pages goes from {f1(model, test):.1f} to "
            f"{f1(tuned, test):.1f}, in {seconds:.0f} CPU s with nothing cached"
        )


@main.command("build-starter")
@click.pass_obj
def build_starter(data: Path) -> None:
    """Train the shipped model. It leaves out the interests that projects evaluate on."""
    pages = [e.page for e in webpt.read_folder(data / "webpt") if not by_hash(e.page.interest)]
    replace(train(pages, cache=cache_folder()), credit=starter.CREDIT).save(starter.FOLDER)


def relabelled(page: Page, rule: Rule) -> Page:
    marked = page.positives or frozenset()
    kept = frozenset(node.id for node in page.nodes if rule(node, node.id in marked))
    return page._replace(positives=kept)


def trained(config: Config) -> Method:
    def method(split: webpt.Split) -> list[frozenset[int]]:
        model = train(split.train, split.valid, config=config, cache=cache_folder())
        return [prediction.positives for prediction in model.predict(split.test)]

    return method


def report(name: str, method: Method, data: Path, splits: Sequence[int] = ()) -> None:
    began, results = time.process_time(), []
    for number in splits or range(webpt.SPLITS):
        split = webpt.read_split(data / "webpt", number)
        results.append(score(split.test, method(split)))
        click.echo(f"{name}, split {number}: F1 {results[-1].f1:.2f}", err=True)
    means = (
        f"{m} {fmean(getattr(r, m) for r in results):.2f}" for m in ("f1", "precision", "recall")
    )
    click.echo(f"{name}: {', '.join(means)} ({time.process_time() - began:.0f} CPU s)")


def untrained(config: Config, page: Page) -> PageModel:
    """Weights make no difference to speed. Preparing a page also loads the encoder."""
    examples = prepare([page], config, None)
    widths = examples.vectors.shape[1], examples.pieces[0].nodes.surface.shape[1]
    return PageModel(config, [Trenc(config, *widths) for _ in range(config.snapshots)], [])


def as_html(nodes: Tree) -> bytes:
    """WebPT publishes trees only, so this writes HTML that has the same text and nesting."""
    parts: list[str] = []
    opened: list[int] = []
    for node in nodes:
        while opened and opened[-1] != node.parent:
            opened.pop()
            parts.append("</div>")
        opened.append(node.id)
        parts.append(f"<div>{escape(node.text)}")
    return "".join(parts).encode()


if __name__ == "__main__":
    main()
