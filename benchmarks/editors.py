"""What labelling costs in the editors: `python -m benchmarks.editors --help`.

A scripted annotator turns a model's pre-labels into the gold labels, with real keys and clicks in
Chromium, on items that the model was not trained on. It knows the gold label and takes a short
route to it (editors_routes.js), with pre-labels and without. Reading and scrolling are free.
"""

import os
import random
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import Any, NamedTuple
from uuid import uuid4

import click
from playwright.sync_api import Browser, CDPSession, Page, sync_playwright

from annotation import labels
from annotation.formats import webpt
from annotation.formats.titles import read_titles
from annotation.labels import Value
from annotation.trees import Node, Tree
from benchmarks.servers import open_scratch_database
from learning import values
from learning.scoring import Counts

ROUTES = Path(__file__).with_name("editors_routes.js")
TITLE_SETS = ("oa-mine-train.jsonl", "wdc-pave-train.jsonl")


class Case(NamedTuple):
    text: str
    gold: Value
    suggestion: Value | None
    nodes: Tree = ()


class Played(NamedTuple):
    actions: float
    waits: list[float]
    work: list[float]


def title_cases(file: Path, preset: str, fold: int, count: int) -> list[Case]:
    from learning.titles.folds import splits
    from learning.titles.training import train

    training, unseen = list(splits(list(read_titles(file))))[fold]
    distinct = list({title.text: title for title in unseen}.values())
    chosen = random.Random(0).sample(distinct, min(count, len(distinct)))
    parses = train(training, preset).parse([title._replace(spans=None) for title in chosen])
    return [
        Case(title.text, labels.span_value(title.spans or ()), values.title_suggestion(parse))
        for title, parse in zip(chosen, parses, strict=True)
    ]


def page_cases(folder: Path, model_folder: Path | None, half: int) -> list[Case]:
    from learning.pages import starter
    from learning.pages.model import PageModel
    from learning.pages.texts import interest_key
    from tagshelf.cli.pages import cache_folder

    model = PageModel.load(model_folder or starter.FOLDER, cache_folder())
    every = [entry.page for entry in webpt.read_folder(folder)]
    keys = {interest_key(page.interest) for page in every}
    unseen = sorted(keys - set(model.interests))[half::2]
    pages = [page for page in every if interest_key(page.interest) in unseen]
    if not pages:
        raise click.ClickException("The model has been trained on all of WebPT’s interests.")
    return [
        Case(
            page.interest,
            labels.node_value(node.id for node in page.nodes if node.text and node.id in positives),
            values.page_suggestion(guess.positives, guess.probabilities, guess.doubt),
            page.nodes,
        )
        for page, guess in zip(pages, model.predict(pages), strict=True)
        for positives in [page.positives or frozenset()]
    ]


@contextmanager
def browser_and_site() -> Iterator[tuple[Browser, str]]:
    """The web server alone, on an empty database: no job may replace the pre-labels."""
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
        open_scratch_database(home)
        from django.core.servers.basehttp import ThreadedWSGIServer
        from django.core.wsgi import get_wsgi_application
        from django.test.testcases import QuietWSGIRequestHandler

        with ThreadedWSGIServer(("127.0.0.1", 0), QuietWSGIRequestHandler) as server:
            server.set_app(get_wsgi_application())
            threading.Thread(target=server.serve_forever, daemon=True).start()
            quiet = ["--disable-background-networking", "--disable-component-update"]
            with playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=quiet
            ) as browser:
                yield browser, f"http://127.0.0.1:{server.server_port}"
            server.shutdown()


def stock(cases: Sequence[Case]) -> tuple[Any, list[Any], str]:
    """A project that serves the cases in order, its items, and an annotator's session."""
    from django.contrib.auth.models import User
    from django.test import Client

    from annotation import projects
    from annotation.models import Item, PageBody

    name = uuid4().hex[:8]
    user = User.objects.create_user(name)
    project = projects.create(name, "pages" if cases[0].nodes else "titles", user)
    items = []
    for number, case in enumerate(cases):
        item = Item.objects.create(
            project=project,
            text=case.text,
            interest=case.text if case.nodes else "",
            digest=uuid4().hex,
            suggestion=case.suggestion,
            priority=1 - number / len(cases),
        )
        if case.nodes:
            PageBody.objects.create(item=item, nodes=case.nodes)
        items.append(item)
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return project, items, client.cookies["sessionid"].value


def perform(page: Page, action: str | dict[str, Any]) -> None:
    if isinstance(action, str):
        page.keyboard.press(action)
    elif "click" in action:
        scroll = "(pane, row) => pane.scrollTop = (row - 4) * 26"
        page.locator(".outline").evaluate(scroll, action["click"])
        page.click(f"#node-{action['click']}", modifiers=["Shift"] if "shift" in action else [])
    else:
        middles = """units => units.map(index => {
            const box = document.querySelectorAll("#stage .unit")[index].getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2];
        })"""
        (x, y), (last_x, last_y) = page.evaluate(middles, action["drag"])
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(last_x, last_y + 8)
        page.mouse.up()


def busy_ms(devtools: CDPSession) -> float:
    """The CPU time that the page's own thread has used: scripts, styles, layout and painting."""
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return next(1000 * metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


@contextmanager
def editor_on(
    site: tuple[Browser, str], cases: Sequence[Case]
) -> Iterator[tuple[Page, CDPSession, list[Any]]]:
    browser, url = site
    project, items, session = stock(cases)
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
        page = context.new_page()
        page.goto(f"{url}/projects/{project.pk}/label/")
        page.evaluate(ROUTES.read_text())
        devtools = context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        yield page, devtools, items


def play(site: tuple[Browser, str], cases: Sequence[Case], **manner: bool) -> Played:
    """Label the cases, check what the server stored, and count the actions."""
    from annotation.editor import cards

    actions, work = [], []
    with editor_on(site, cases) as (page, devtools, items):
        for item, case in zip(items, cases, strict=True):
            page.wait_for_selector(f"#stage[data-item='{item.pk}']")
            card = cards.of_item(item.project, item, case.suggestion)
            task = {"card": card, "gold": case.gold, **manner}
            route = page.evaluate("task => routeFor(task)", task)
            for action in route:
                perform(page, action)
            page.wait_for_timeout(100)  # nobody reads an item quicker than this
            before = busy_ms(devtools)
            page.keyboard.press("a")
            page.evaluate("nextShown")
            work.append(busy_ms(devtools) - before)
            actions.append(len(route) + 1)
        page.wait_for_selector("#save-status:text-is('Saved')")
        waits = page.evaluate("waits")
    for item, case in zip(items, cases, strict=True):
        if item.annotations.get().value != case.gold:
            raise click.ClickException(f"The stored label of “{case.text}” is not the gold one.")
    return Played(fmean(actions), waits, work)


def parts_of(value: Value | None) -> set[Any]:
    return set((value or {}).get("nodes", ())) | set(labels.spans_of(value))


def report(site: tuple[Browser, str], name: str, cases: Sequence[Case]) -> None:
    counts = [Counts.of(parts_of(case.gold), parts_of(case.suggestion)) for case in cases]
    parts = fmean(count.support for count in counts)
    f1 = sum(counts[1:], counts[0]).f1
    click.echo(f"{name}: {len(cases)} items, {parts:.1f} gold parts each, pre-labels {f1:.1f} F1")
    by_keys = play(site, cases)
    bare = play(site, [case._replace(suggestion=None) for case in cases], oneByOne=True)
    mixed = play(site, cases, pointer=True)
    comparisons = [
        ("keys; against keys from nothing", by_keys.actions, bare.actions),
        ("keys and pointer; against select + label", mixed.actions, 2 * parts + 1),
    ]
    if cases[0].nodes:
        comparisons += [("keys and pointer; against a click a node", mixed.actions, parts + 1)]
    for words, actions, baseline in comparisons:
        click.echo(f"  {words:42}{actions:6.1f}{baseline:7.1f}{baseline / actions:6.2f}x")
    for clock, times in (("wall", by_keys.waits + mixed.waits), ("CPU", by_keys.work + mixed.work)):
        p95 = quantiles(times, n=20)[-1]
        click.echo(f"  next item, {clock}: median {median(times):.0f} ms, p95 {p95:.0f} ms")


@click.group(help=__doc__)
@click.option("--data", type=click.Path(exists=True, path_type=Path), default="../shared/data")
@click.pass_context
def main(context: click.Context, data: Path) -> None:
    context.obj = data


@main.command()
@click.option("--preset", default="fast", show_default=True)
@click.option("--fold", type=click.IntRange(0, 4), default=0, help="Fold 1 is for tuning.")
@click.option("--count", default=100, show_default=True, help="Titles from each set.")
@click.pass_obj
def titles(data: Path, preset: str, fold: int, count: int) -> None:
    """Train on four folds of each set of titles, and label titles of the fifth."""
    sets = {name: title_cases(data / "titles" / name, preset, fold, count) for name in TITLE_SETS}
    with browser_and_site() as site:
        for name, cases in sets.items():
            report(site, name, cases)


@main.command()
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="Default: the starter.")
@click.option("--half", type=click.IntRange(0, 1), default=0, help="Half 1 is for tuning.")
@click.pass_obj
def pages(data: Path, model: Path | None, half: int) -> None:
    """Label the WebPT pages of every second interest that the model was not trained on."""
    cases = page_cases(data / "webpt", model, half)
    with browser_and_site() as site:
        report(site, "WebPT", cases)


@main.command()
@click.option("--nodes", default=5000, show_default=True)
def large(nodes: int) -> None:
    """The CPU time of the page's thread for a frame of scrolling, a key and the next large page."""
    rows = [Node(0, None, "ROOT", "")]
    for n in range(1, nodes):
        is_list = n % 10 == 1
        text = "" if is_list else "Some words " * (1 + n % 12)
        rows.append(Node(n, 0 if is_list else n - (n - 1) % 10, "ul" if is_list else "li", text))
    marked = [node.id for node in rows[::3] if node.text]
    suggestion = values.page_suggestion(marked, dict.fromkeys(marked, 0.7), 0)
    steps = {
        "a frame of scrolling, 120 px": (200, ""),
        "the next line": (50, "j"),
        "marking all on a path": (10, "p"),
        "the next page": (9, "a"),
    }
    frame = """pixels => new Promise(done => {
        document.querySelector(".reading").scrollTop += pixels;
        requestAnimationFrame(() => setTimeout(done));
    })"""
    cases = [Case("large", {}, suggestion, rows)] * 10
    with browser_and_site() as site, editor_on(site, cases) as (page, devtools, _):
        page.wait_for_selector("#stage[data-item]")
        for words, (times, key) in steps.items():
            costs = []
            for _ in range(times):
                before = busy_ms(devtools)
                if key:
                    page.keyboard.press(key)
                page.evaluate(frame, 0 if key else 120)
                costs.append(busy_ms(devtools) - before)
                page.wait_for_selector("#save-status:not(:text-is('Saving'))", state="attached")
            click.echo(f"{words}: median {median(costs):.1f} ms, most {max(costs):.1f} ms")


if __name__ == "__main__":
    main()
