import json
from importlib.resources import files
from itertools import product

from annotation import assignments, queue
from annotation.labels import spans_of
from annotation.models import Item, Product, Reason
from jobs.models import Job
from learning.prelabelling import order, titles
from termbase.editing import NewTerm, add_terms
from tests.factories import add_title, spans
from tests.learning.shop import run, stock, train_fast


def terms(item):
    item.refresh_from_db()
    return {item.text[start:end]: label for start, end, label in spans_of(item.suggestion)}


def test_the_first_title_is_prelabelled_by_the_starter(project):
    item = add_title(project, "Makita Cordless Drill with Charger", industry="HG")
    run("prelabel", project)
    assert terms(item).items() >= {("Makita", "BN"), ("with", "FT")}
    assert item.suggested_by == "the starter model" and 0.5 < item.confidence <= 1
    assert not item.annotations.exists()


def test_the_shops_brand_and_the_dictionary_improve_on_the_model(project):
    branded = add_title(project, "Cordless Drill, Black Stainless Steel")
    Product.objects.create(project=project, item=branded, brand="Black Stainless Steel")
    listed = add_title(project, "qzx vvk")
    add_terms(project, [NewTerm("QZX VVK", "ME")], None)
    run("prelabel", project)
    assert terms(branded)["Black Stainless Steel"] == "BN"
    assert terms(listed) == {"qzx vvk": "ME"}


def test_only_the_projects_own_types_are_suggested(project):
    project.term_types.exclude(code="BN").delete()
    item = add_title(project, "Makita Cordless Drill with Charger")
    run("prelabel", project)
    assert terms(item) == {"Makita": "BN"}


def test_doubtful_and_popular_titles_come_first(project, monkeypatch):
    monkeypatch.setattr(order, "EARLY_RANDOM_SHARE", 0)
    easy = add_title(project, "Bosch Dishwasher, White", quantity=1)
    hard = add_title(project, "qzx vvk plorb 7 of the wexly nur", quantity=1)
    popular = add_title(project, "jjt ommo glarn 9 in a brixel tov", quantity=10_000)
    run("prelabel", project)
    ranked = list(project.items.order_by("-priority"))
    assert ranked == [popular, hard, easy]
    assert ranked[0].reason in (Reason.UNCERTAIN, Reason.MODELS_DISAGREE)


def test_fifty_variants_of_a_product_do_not_fill_an_annotators_batch(project, ana):
    colours = ["Red", "Navy", "Olive", "Sand", "Plum", "Teal", "Ivory", "Coal", "Rust", "Mint"]
    for colour, size in product(colours, ["XS", "S", "M", "L", "XL"]):
        add_title(project, f"Wexly Plorb Oxford Shirt Slim {colour} {size}", quantity=50)
    for row in (files("tagshelf") / "sample/titles.jsonl").read_bytes().splitlines()[:50]:
        add_title(project, json.loads(row)["text"])
    run("prelabel", project)
    project.refresh_from_db()
    served = [assignment.item for assignment in assignments.take(project, ana, 10)]
    chosen = [item for item in served if item.reason != Reason.RANDOM]
    assert len(chosen) >= 7
    assert sum("Wexly" in item.text for item in chosen) <= 1


def test_a_pool_is_read_in_parts_and_ranked_with_a_random_share(project, monkeypatch):
    monkeypatch.setattr(titles, "PART", 25)
    monkeypatch.setattr(order, "CHUNK", 2)
    monkeypatch.setattr(order, "HEAD_SIZE", 20)
    stock(project, 0, 0, open_=60)
    for _ in range(2):
        assert "Pre-labelled 60 titles" in run("prelabel", project).result["message"]
        priorities = set(project.items.values_list("priority", flat=True))
        assert len(priorities) == 60 and 1 <= min(priorities) <= max(priorities) < 2
        assert project.items.filter(priority__gte=order.HEAD).count() == 20
        assert project.items.filter(reason=Reason.RANDOM).count() == 5
    assert Job.objects.filter(name="learning.prelabel_titles", state="done").count() == 6


def test_what_was_sent_back_or_served_keeps_its_place_and_reason(project, ana):
    served = add_title(project, "Acme jug", reason=Reason.RANDOM)
    assignments.take(project, ana)
    rejected, returned, _ = stock(project, 0, 0, open_=3)
    queue.offer([rejected.pk], Reason.CROWD_REJECTED, queue.CROWD_REJECTED, "Not a brand.")
    queue.offer([returned.pk], Reason.SENT_BACK, queue.SENT_BACK)
    kept = project.items.filter(pk__in=[served.pk, rejected.pk, returned.pk]).order_by("pk")
    before = list(kept.values("priority", "reason", "reason_detail"))
    run("prelabel", project)
    assert list(kept.values("priority", "reason", "reason_detail")) == before
    assert not kept.filter(suggestion__isnull=True)


def test_imported_predictions_stand_until_the_project_has_a_model(project, tiny_title_starter):
    theirs = spans("Acme jug", ME="Acme")
    item = add_title(project, "Acme jug", suggestion=theirs, suggested_by="imported", priority=1.7)
    run("prelabel", project)
    assert terms(item) == {"Acme": "ME"} and item.priority == 1.7
    stock(project)
    train_fast(project)
    run("prelabel", project)
    assert project.items.get(pk=item.pk).suggested_by == "version 1"


def test_a_gold_title_gets_a_prelabel_and_stays_out_of_the_queue(project):
    gold = add_title(project, "Bosch Dishwasher", spans("Bosch Dishwasher", BN="Bosch"), gold=True)
    run("prelabel", project)
    assert terms(gold)
    assert (gold.state, gold.slots) == (Item.State.DONE, 0)
