import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.browse import listing, search
from annotation.browse.filters import SORTS
from annotation.models import Item, SearchSlice
from jobs.models import Job
from jobs.queueing import enqueue
from tests.factories import add_page, add_title, spans


def queries_of(client, url):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return [query["sql"] for query in queries]


def test_a_page_at_100k_items_runs_as_many_queries_as_at_1k(project, ada, as_user, add_many):
    client, path = as_user(ada), f"/projects/{project.pk}/items/"
    urls = [
        start + path + query for start in ("", "/api") for query in ("", "?q=mug", "?sort=clicks")
    ]
    add_many(f"Acme Mug {number}" for number in range(1000))
    small = [len(queries_of(client, url)) for url in urls]
    table = Item._meta.db_table
    copied = [f.column for f in Item._meta.fields if f.name not in ("id", "interest")]
    columns = ", ".join(map(connection.ops.quote_name, copied))
    with connection.cursor() as cursor:
        for copy in range(99):
            cursor.execute(
                f"INSERT INTO {table} (interest, {columns}) "
                f"SELECT %s, {columns} FROM {table} ORDER BY id LIMIT 1000",
                [str(copy)],
            )
    assert project.items.count() == 100_000
    assert [len(queries_of(client, url)) for url in urls] == small


def test_a_list_of_pages_loads_no_bodies(page_project, ada, as_user):
    add_page(page_project, label={"nodes": [3], "off_topic": False})
    for start in ("", "/api"):
        queries = queries_of(as_user(ada), f"{start}/projects/{page_project.pk}/items/?q=pack")
        assert not any("pagebody" in sql for sql in queries)


@pytest.mark.parametrize("sort", ["newest", "oldest", "clicks", "unsure", "sure"])
def test_pages_cut_short_by_the_reading_limit_still_give_every_item_once_in_order(
    project, listed, monkeypatch, sort
):
    monkeypatch.setattr(listing, "STRETCHES", (2, 5))
    monkeypatch.setattr(listing, "SCATTERED_STRETCHES", (2, 5))
    rng = random.Random(sort)
    items = [
        add_title(
            project,
            f"{rng.choice(['Mug', 'Cup', 'Jug'])} {n}",
            quantity=rng.randrange(3),
            confidence=rng.randrange(4) / 3,
        )
        for n in range(40)
    ]
    _, key, descending = SORTS[sort]
    items.sort(key=lambda item: (getattr(item, key), item.pk), reverse=descending)
    assert listed(sort=sort, q="mug", page_size=3) == [i.text for i in items if "Mug" in i.text]


@pytest.mark.parametrize("after", ["x", "1_2_3", "nan_1", "1_" + "9" * 30])
def test_a_broken_cursor_is_refused(project, ada, as_user, after):
    response = as_user(ada).get(f"/api/projects/{project.pk}/items/?sort=sure&after={after}")
    assert response.status_code == 400


def test_users_text_stays_text_in_the_table(project, ada, as_user):
    text = '<img src=x> "Mug"'
    add_title(project, text, spans(text, BN="<img"), industry='"><b>')
    page = as_user(ada).get(f"/projects/{project.pk}/items/", {"q": "<img"}).text
    assert "&lt;img" in page
    assert "<img src=x" not in page
    assert '"><b>' not in page


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(search, "BLOCK", 64)
    monkeypatch.setattr(search, "MOST_UNINDEXED", 128)
    # Ids go on from earlier tests, and all blocks below them would be indexed too.
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT setval(pg_get_serial_sequence('annotation_item', 'id'), 1)")
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = 'annotation_item'")


def test_the_search_index_changes_no_result(project, small_blocks, add_many, listed):
    rng = random.Random(1)
    words = ["Acme", "CAFÉ", "ковш", "保温杯", "WH-1000XM5", "🔥", "mug", "Straße", "a", '12"']
    texts = [" ".join([*rng.sample(words, 2), f"n{n}x"]) for n in range(300)]
    add_many(texts)
    search.index(search.newest_id())
    assert len(search.candidates(project, ["n17x"])) < 5
    for query in ["acme", "Café", "КОВШ mug", "温", "1000xm", "🔥", "a", "n17x", "n299x", "absent"]:
        expected = [t for t in texts if all(word in t.lower() for word in query.lower().split())]
        assert listed(q=query, sort="oldest", page_size=300) == expected


def test_the_index_follows_the_items_through_the_periodic_job(
    project, small_blocks, add_many, run_jobs
):
    def look():
        enqueue("annotation.unindexed")
        run_jobs()
        Job.objects.update(run_after="2000-01-01T00:00Z")
        run_jobs()
        return SearchSlice.objects.count() // search.BUCKETS

    add_many(f"Acme Mug {number}" for number in range(140))
    assert look() == 2
    Item.everything.filter(pk__gt=100).delete()
    assert look() == 1
