"""CPU time of every screen, of the API's lists and of the next item, on a large project.

    python -m benchmarks.scale --titles 10000 1000000 --pages 10000

The titles are PriceRunner's and the pages WebPT's, repeated with a serial number. The answers are
simulated: one for every five items, from five people, a third of them on shared titles. Requests go
through Django's test client, so the time includes the database and leaves out the web server.

With DATABASE_URL set, the project is in a throwaway database on that PostgreSQL server, which must
run on this machine so that its CPU time can be added.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from uuid import uuid4

from annotation.formats import webpt
from annotation.formats.titles import read_titles
from benchmarks.servers import (
    first_words,
    open_scratch_database,
    postgres_clock,
    throwaway_database,
)

PEOPLE = 5
LISTS = [
    "",
    "q=samsung",
    "q=wh1000xm2",
    "q=nosuchword",
    "q=ковш",
    "q=zq",
    "state=done",
    "state=disputed",
    "type=BN",
    "type=FT",
    "term=apple",
    "industry=CE",
    "industry=PT",
    "annotator=2",
    "max_confidence=0.2",
    "flagged=1",
    "disagreed=1",
    "skipped=1",
    "gold=1",
    "sort=clicks",
    "sort=clicks&after=1_5000",
    "sort=clicks&industry=PT",
    "sort=clicks&flagged=1",
    "sort=clicks&q=nosuchword",
    "sort=clicks&state=open",
    "sort=unsure",
    "sort=unsure&type=FT",
    "sort=unsure&state=disputed",
    "sort=labelled",
    "sort=labelled&type=FT",
]
SLOWEST = 8


def label_of(text, first="BN"):
    spans = first_words(text)
    spans[0]["label"] = first
    return {"spans": spans}


def insert_objects(model, template, rows):
    """Insert dicts of database-ready values, with the template's in the other columns."""
    from django.db import connection

    from foundation.batching import batches
    from foundation.bulk import insert

    usual = {
        field.column: field.get_db_prep_save(getattr(template, field.attname), connection)
        for field in model._meta.fields
    }
    for batch in batches(enumerate(rows, 1), 10_000):
        whole = (usual | {model._meta.pk.column: pk} | row for pk, row in batch)
        insert(model, list(usual), (list(row.values()) for row in whole))


def fill_titles(data, count):
    from django.contrib.auth.models import User

    from annotation import projects
    from annotation.browse import search
    from annotation.models import Annotation, Assignment, Comment, Item

    titles = [title.text for title in read_titles(data / "pools/pricerunner.csv")]
    rng = random.Random(0)
    admin = User.objects.create_user("admin")
    project = projects.create("Large", "titles", admin)
    people = [User.objects.create_user(f"simulated-{n}").pk for n in range(PEOPLE)]
    work, flags, skips = [], [], []

    def annotate(item, author, kind, value):
        row = {"item_id": item["id"], "author_id": author, "kind": kind, "seconds": 4}
        began = {"value": json.dumps(value), "began_from": item["suggestion"]}
        work.append({"id": len(work) + 1, **row, **began})
        return len(work)

    def items():
        for pk in range(1, count + 1):
            text = f"{titles[pk % len(titles)]} {pk}"
            label = label_of(text)
            item = {
                "id": pk,
                "text": text,
                "digest": Item.digest_of(text.encode()),
                "industry": rng.choice(["CE", "CM", "HG"]),
                "quantity": int(rng.paretovariate(1)),
                "suggestion": json.dumps(label),
                "confidence": rng.random(),
                "priority": rng.random(),
            }
            if rng.random() < 1 / 6:
                first, second, third = rng.sample(people, 3)
                answer = annotate(item, first, "answer", label)
                item |= {"state": "done", "slots": 0, "wanted": 1, "label_id": answer}
                if rng.random() < 0.2:
                    other = label_of(text, rng.choice(["BN", "BN", "ME"]))
                    annotate(item, second, "answer", other)
                    item["wanted"] = 2
                    if other != label and rng.random() < 0.5:
                        item |= {"state": "disputed", "label_id": None}
                    elif other != label:
                        item["label_id"] = annotate(item, admin.pk, "review", other)
                elif rng.random() < 0.03:
                    item["gold"] = True
                    annotate(item, third, "check", label)
            elif rng.random() < 0.002:
                rng.choice([flags, skips]).append({"item_id": pk})
            yield item

    own = {"project": project}
    insert_objects(Item, Item(**own), items())
    insert_objects(Annotation, Annotation(**own), work)
    insert_objects(Comment, Comment(**own, author=admin, is_flag=True), flags)
    lease = Assignment(**own, round=0, expires=project.created, state="done")
    served = [{"item_id": row["item_id"], "annotator_id": row["author_id"]} for row in work]
    served += [{**row, "annotator_id": people[0], "state": "skipped"} for row in skips]
    insert_objects(Assignment, lease, served)
    search.index(search.newest_id())


def fill_pages(data, count):
    from django.contrib.auth.models import User

    from annotation import labels, projects
    from annotation.models import Annotation, Item, PageBody
    from termbase.catalogue.pages import refresh

    rng = random.Random(0)
    admin = User.objects.create_user("admin")
    project = projects.create("Large", "pages", admin)
    entries = list(webpt.read_folder(data / "webpt"))
    items, bodies, work = [], [], []
    for pk in range(1, count + 1):
        entry = entries[pk % len(entries)]
        label = labels.node_value(entry.page.positives)
        scores = {"scores": dict.fromkeys(label["nodes"], 0.9)}
        item = {"id": pk, "text": f"Page {pk}", "digest": Item.digest_of(b"%d" % pk)}
        item |= {"interest": entry.page.interest, "suggestion": json.dumps(label | scores)}
        if pk % 5 == 0:
            work.append({"id": pk, "item_id": pk, "value": json.dumps(label)})
            item |= {"state": "done", "slots": 0, "wanted": 1, "label_id": pk}
        items.append(item | {"priority": rng.random(), "confidence": rng.random()})
        bodies.append({"item_id": pk, "url": entry.url, "nodes": json.dumps(entry.page.nodes)})
    insert_objects(Item, Item(project=project), items)
    insert_objects(PageBody, PageBody(), bodies)
    insert_objects(Annotation, Annotation(project=project, author=admin, kind="answer"), work)
    refresh(project)


@cache
def database_clock():
    from django.db import connection

    return postgres_clock(connection.connection) if connection.vendor == "postgresql" else lambda: 0


def clock():
    return time.process_time() + database_clock()()


def milliseconds(send, url, **options):
    """The median of up to 15 requests, after one that warms the caches. None if it is refused."""
    times = []
    while len(times) < 3 or (len(times) < 16 and sum(times) < 0.15):
        start = clock()
        response = send(url, **options)
        if response.status_code >= 500:
            raise SystemExit(f"{url} answered {response.status_code}.")
        if response.status_code != 200 or response.streaming:
            return None
        times.append(clock() - start)
    return 1000 * statistics.median(times[1:])


def next_item(client, rounds=200):
    """Mean milliseconds to submit an answer and get the next item, after a long history."""
    api, options = "/api/projects/1/assignments/", {"content_type": "application/json"}
    (card,) = client.post(api + "take/", {}, **options).json()["next"]
    start = clock()
    for _ in range(rounds):
        value = {"nodes": []} if "nodes" in card else {"spans": []}
        answer = {"value": value, "key": str(uuid4()), "count": 1}
        (card,) = client.post(f"{api}{card['id']}/answer/", answer, **options).json()["next"]
    return 1000 * (clock() - start) / rounds


def fill(data, kind, count):
    from django.apps import apps
    from django.core.management.color import no_style
    from django.db import connection, transaction

    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # or the planner's knowledge would depend on timing
            for table in connection.introspection.table_names():
                cursor.execute(f"ALTER TABLE {table} SET (autovacuum_enabled = off)")
        (fill_titles if kind == "titles" else fill_pages)(data, count)
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)


def measure(data, kind, count, home, url, without_statistics):
    open_scratch_database(home, url)

    from annotation.models import Annotation, Item, Product
    from foundation.bulk import refresh_statistics

    if not Item.objects.exists():
        fill(data, kind, count)
    print(f"\n{Item.objects.count():,} {kind}, {Annotation.objects.count():,} annotations")
    if not without_statistics:
        refresh_statistics(Item, Annotation, Product)  # as an import does
    time_requests(kind)


def time_requests(kind):
    from django.contrib.auth.models import User
    from django.test import Client

    from annotation.models import Project
    from tests.routes import routes

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(username="admin"))
    urls = [route.url(project_id=1, item_id=5) for route in routes() if "get" in route.methods]
    urls += [f"{root}/projects/1/items/?{query}" for query in LISTS for root in ("", "/api")]
    urls += ["/projects/1/catalogue/?q=camping", "/api/projects/1/occurrences/?text=nosuchword"]
    times = {url: milliseconds(client.get, url) for url in urls}
    ranked = sorted(((ms, url) for url, ms in times.items() if ms is not None), reverse=True)
    print(f"{len(ranked)} screens and endpoints: median {ranked[len(ranked) // 2][0]:.1f} ms")
    for ms, url in ranked[:SLOWEST]:
        print(f"{ms:8.1f} ms  {url}")
    if kind == "titles":
        choice = {"data": {"filter": {"type": "BN"}}, "content_type": "application/json"}
        ms = milliseconds(client.post, "/api/projects/1/deletions/preview/", **choice)
        print(f"Counting a deletion by the commonest type: {ms:.0f} ms")

    worker = User.objects.order_by("pk")[1 if kind == "titles" else 0]
    Project.objects.get().memberships.get_or_create(user=worker, defaults={"role": "annotator"})
    client.force_login(worker)
    print(f"Submit and next: {next_item(client):.2f} ms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--titles", type=int, nargs="*", default=[])
    parser.add_argument("--pages", type=int, nargs="*", default=[])
    parser.add_argument("--keep", help="Keep SQLite's files in this folder, or use those there.")
    parser.add_argument(
        "--without-statistics", action="store_true", help="Leave PostgreSQL's planner uninformed."
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for kind, counts in (("titles", args.titles), ("pages", args.pages)):
            for count in counts:
                home = Path(args.keep or scratch, f"{count}-{kind}")
                # Django takes its settings once, so each size needs a process.
                with throwaway_database() as url, ProcessPoolExecutor(1) as process:
                    work = (args.data, kind, count, home, url, args.without_statistics)
                    process.submit(measure, *work).result()


if __name__ == "__main__":
    main()
