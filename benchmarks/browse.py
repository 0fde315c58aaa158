"""CPU time of the data browser, review and quality screens on a large project, on SQLite.

    python -m benchmarks.browse --items 100000

The titles are PriceRunner's, repeated with a serial number. The answers are simulated: one for
every five titles, from five people, a third of them on shared titles. Requests go through Django's
test client in this process, so the time includes the database and leaves out the web server.
"""

import argparse
import csv
import json
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from tagshelf.startup import open_database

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
SCREENS = ["review/", "quality/", "items/5/", "team/", "settings/"]


def label_of(text, first="BN"):
    spans, start = [], 0
    for word, code in zip(text.split(" "), (first, "PL", "PF"), strict=False):
        spans += [{"start": start, "end": start + len(word), "label": code}] if word else []
        start += len(word) + 1
    return {"spans": spans}


def insert_objects(model, template, rows):
    """Insert dicts of database-ready values, with the template's in the other columns."""
    from django.db import connection

    from foundation.bulk import batches, insert

    usual = {
        field.column: field.get_db_prep_save(getattr(template, field.attname), connection)
        for field in model._meta.fields
    }
    for batch in batches(rows, 10_000):
        insert(model, list(usual), (list((usual | row).values()) for row in batch))


def fill(titles, count):
    from django.contrib.auth.models import User

    from annotation import projects
    from annotation.models import Annotation, Assignment, Comment, Item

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


def milliseconds(send, url, **options):
    """The median of up to 15 requests, after one that warms the caches."""
    times = []
    while len(times) < 4 or (len(times) < 16 and sum(times) < 0.5):
        start = time.process_time()
        assert send(url, **options).status_code == 200, url
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times[1:])


def measure(data, count):
    from django.contrib.auth.models import User
    from django.db import transaction
    from django.test import Client

    from annotation.browse import search
    from annotation.models import Annotation, Item

    if not Item.objects.exists():
        with (data / "pools/pricerunner.csv").open(encoding="utf-8") as file, transaction.atomic():
            fill([row["Product Title"] for row in csv.DictReader(file)], count)
        start = time.process_time()
        search.index(search.newest_id())
        print(f"Search index: {time.process_time() - start:.1f} s of CPU")
    print(f"{Item.objects.count():,} titles, {Annotation.objects.count():,} annotations")
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(username="admin"))
    print("| Request | API, ms | Page, ms |\n| --- | ---: | ---: |")
    for query in LISTS:
        api, page = (
            milliseconds(client.get, f"{s}/projects/1/items/?{query}") for s in ("/api", "")
        )
        print(f"| `items/?{query}` | {api:.1f} | {page:.1f} |", flush=True)
    for path in SCREENS:
        print(f"| `{path}` | | {milliseconds(client.get, f'/projects/1/{path}'):.1f} |", flush=True)
    for chosen in ({}, {"q": "samsung"}):
        counting = milliseconds(client.get, "/api/projects/1/items/count/", data=chosen)
        body = {"data": {"filter": chosen}, "content_type": "application/json"}
        stating = milliseconds(client.post, "/api/projects/1/deletions/preview/", **body)
        print(f"| Exact count of `{chosen}` | {counting:.1f} | |")
        print(f"| What deleting `{chosen}` would take | {stating:.1f} | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--home", help="Keep the database in this folder, or use the one there.")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TAGSHELF_HOME"] = args.home or scratch
        os.environ.pop("DATABASE_URL", None)
        open_database()
        measure(args.data, args.items)


if __name__ == "__main__":
    main()
