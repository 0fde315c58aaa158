from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from annotation import assignments, queue
from annotation.models import Annotation, Assignment, Comment, Item, Project, Reason
from annotation.review import adjudication
from tests.factories import add_page, add_title, spans

MUG = "Acme Mug"
BRAND = spans(MUG, BN="Acme")
BOTH = spans(MUG, BN="Acme", PC="Mug")


class Editor:
    """What a person's browser would send."""

    def __init__(self, client, project):
        self.client, self.project = client, project

    def url(self, name, *args):
        return reverse(name, args=[self.project.pk, *args])

    def take(self, **body):
        return self.client.post(self.url("api-take"), body).json()["next"]

    def post(self, action, card, **body):
        return self.client.post(self.url(f"api-{action}", card["id"]), body)

    def get(self, name, *args, **query):
        return self.client.get(self.url(name, *args), query)


@pytest.fixture
def editor(as_user, project):
    return lambda user, where=project: Editor(as_user(user), where)


def configure(project, **settings):
    Project.objects.filter(pk=project.pk).update(**settings)


def test_one_request_stores_an_answer_and_brings_the_next_item(project, editor, ana):
    mug = add_title(project, MUG, quantity=9)
    add_title(project, "🔥 Jug")
    (card,) = editor(ana).take()
    reply = editor(ana).post("answer", card, value=BOTH, seconds=2.5).json()
    assert [(c["text"], c["tokens"]) for c in reply["next"]] == [("🔥 Jug", [[0, 1], [2, 5]])]
    assert (mug.annotations.get().value, mug.annotations.get().seconds) == (BOTH, 2.5)


def test_a_title_comes_with_what_the_shop_says_of_it(project, editor, ana):
    add_title(project, "Nicky").products.create(project=project, brand="Neff", category="Beanies")
    assert editor(ana).take()[0]["shop"] == "Neff, Beanies"


def test_items_that_the_client_has_are_not_sent_again(project, editor, ana):
    for number in range(4):
        add_title(project, f"Lamp {number}")
    first = editor(ana).take(count=2)
    second = editor(ana).take(count=5, have=[card["id"] for card in first])
    assert len({card["item"] for card in first + second}) == len(first + second) == 4


def test_a_retried_request_stores_one_annotation_and_holds_no_more_items(project, editor, ana):
    for text in (MUG, "Acme Jug", "Acme Cup"):
        add_title(project, text)
    (card,), key = editor(ana).take(), uuid4()
    replies = [editor(ana).post("answer", card, value=BRAND, key=key).json() for _ in range(2)]
    assert replies[0] == replies[1]
    assert (Annotation.objects.count(), Assignment.objects.count()) == (1, 2)


def test_an_annotator_cannot_use_someone_elses_assignment(project, editor, ana, ben):
    add_title(project, MUG)
    (card,) = editor(ana).take()
    for action in ("answer", "skip", "flag"):
        assert editor(ben).post(action, card, value=BRAND).status_code == 404
    assert editor(ben).get("api-assignment", card["id"]).status_code == 404


@pytest.mark.parametrize(
    "value",
    [
        None,
        [],
        {},
        {"spans": None},
        {"spans": [[0, 4, "BN"]]},
        {"spans": [{"start": "0", "end": 4, "label": "BN"}]},
        {"spans": [{"start": False, "end": 4, "label": "BN"}]},
        {"spans": [{"start": 0, "end": 99, "label": "BN"}]},
        {"spans": [{"start": 0, "end": 4, "label": "ZZ"}]},
        {"spans": [], "nodes": [[1]]},
        {"spans": [], "off_topic": "no"},
    ],
)
def test_a_malformed_label_is_refused_with_a_reason(project, editor, ana, value):
    add_title(project, MUG)
    response = editor(ana).post("answer", editor(ana).take()[0], value=value)
    assert response.status_code == 400
    assert response.json()["error"]["message"]
    assert not Annotation.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_with_overlap_one_simultaneous_requests_get_different_items(project, editor, member):
    for number in range(12):
        add_title(project, f"Lamp {number}")
    editors = [editor(member(f"person{number}", "annotator")) for number in range(4)]

    def work(each):
        try:
            return [card["item"] for card in each.take(count=3)]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        served = [item for items in pool.map(work, editors) for item in items]
    assert len(served) == len(set(served)) == 12


@pytest.mark.django_db(transaction=True)
def test_simultaneous_copies_of_a_request_store_one_annotation(project, editor, ana):
    add_title(project, MUG)
    (card,), key = editor(ana).take(), uuid4()

    def send(each):
        try:
            return each.post("answer", card, value=BRAND, key=key).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(send, [editor(ana) for _ in range(3)])) == {200}
    assert Annotation.objects.count() == 1


def test_skips_can_be_listed_and_requeued_together(project, editor, ana, ben):
    for text in (MUG, "Acme Jug"):
        add_title(project, text)
    for card in editor(ana).take(count=2):
        editor(ana).post("skip", card, count=0)
    listed = editor(ana).get("api-assignments", skipped=True).json()
    assert (listed["count"], {row["text"] for row in listed["latest"]}) == (2, {MUG, "Acme Jug"})
    assert editor(ben).get("api-assignments", skipped=True).json()["count"] == 0
    assert editor(ana).take() == []
    assert editor(ana).client.post(editor(ana).url("api-requeue")).json() == {"count": 2}
    assert len(editor(ana).take(count=2)) == 2


def test_a_skip_holds_after_the_lease_ran_out(project, editor, ana):
    add_title(project, MUG)
    (card,) = editor(ana).take()
    Assignment.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assignments.release_expired()
    assert editor(ana).post("skip", card).json()["next"] == []
    assert Item.objects.get().slots == 1


def test_a_flag_sent_twice_is_one_flag(project, editor, ana):
    add_title(project, MUG)
    (card,) = editor(ana).take()
    for _ in range(2):
        assert editor(ana).post("flag", card, text="Two products?").status_code == 204
    assert Comment.objects.values_list("text", "is_flag").get() == ("Two products?", True)


def test_a_reload_brings_the_newest_pre_label(project, editor, ana):
    mug = add_title(project, MUG)
    assert editor(ana).take()[0]["prelabel"] is None
    runner_up = {"start": 5, "end": 8, "label": "PC", "confidence": 0.3}
    queue.suggest(project, [queue.Suggested(mug.pk, BRAND | {"alternatives": [runner_up]}, "v", 1)])
    (card,) = editor(ana).take()
    assert (card["prelabel"], card["alternatives"]) == (BRAND, [runner_up])
    editor(ana).post("answer", card, value=BOTH)
    assert mug.annotations.get().began_from == BRAND


def test_a_title_that_the_crowd_sent_back_goes_before_those_loaded_ahead(project, editor, ana):
    mug = add_title(project, MUG, BRAND)
    for number in range(5):
        add_title(project, f"Lamp {number}")
    held = editor(ana).take(count=3)
    queue.offer([mug.pk], Reason.CROWD_REJECTED, queue.CROWD_REJECTED, "“Acme”")
    first, *rest = editor(ana).take(count=3)
    assert (first["item"], first["reason_detail"], first["urgent"]) == (mug.pk, "“Acme”", True)
    assert rest == held[:2]


def test_a_deleted_item_is_not_served_again(project, editor, ana):
    add_title(project, MUG)
    (card,) = editor(ana).take()
    Item.objects.update(state=Item.State.DELETED, slots=0)
    assert editor(ana).take() == []
    assert editor(ana).get("api-assignment", card["id"]).status_code == 404
    assert editor(ana).post("answer", card, value=BRAND).json()["late"]


def test_with_overlap_each_person_sees_only_their_own_answer(project, editor, ana, ben, rui):
    configure(project, overlap_share=1)
    mug = add_title(project, MUG)
    editor(ana).post("answer", editor(ana).take()[0], value=BOTH)
    (card,) = editor(ben).take()
    assert (
        card["prelabel"] is editor(ben).get("api-assignment", card["id"]).json()["answer"] is None
    )
    editor(ben).post("answer", card, value=BRAND)
    assert [row["answer"] for row in editor(ben).get("api-assignments").json()["latest"]] == [BRAND]

    adjudication.send_back(mug.annotations.get(author=ana), rui, "Mug is no category")
    assert "no category" not in editor(ben).get("api-assignment", card["id"]).text
    (again,) = editor(ana).take()
    assert (again["prelabel"], again["reason_detail"]) == (BOTH, "rui: Mug is no category")


def test_a_gold_item_looks_like_any_other(project, editor, ana):
    configure(project, gold_share=1)
    fields = {"suggestion": BRAND, "suggested_by": "version 2"}
    add_title(project, MUG, BOTH, gold=True, reason=Reason.CROWD_REJECTED, priority=3, **fields)
    add_title(project, "Acme Jug", reason=Reason.UNCERTAIN, **fields)
    gold, usual = editor(ana).take(count=2)
    assert {name for name in gold if gold[name] != usual[name]} == {"id", "item", "text"}
    replies = [editor(ana).post("answer", card, value=BRAND).json() for card in (usual, gold)]
    assert [reply["late"] for reply in replies] == [False, False]
    assert [row["answer"] for row in editor(ana).get("api-assignments").json()["latest"]] == [
        BRAND,
        BRAND,
    ]


def test_a_correction_cannot_change_a_label_that_has_become_gold(project, editor, ana):
    add_title(project, MUG)
    (card,) = editor(ana).take()
    editor(ana).post("answer", card, value=BOTH)
    Item.objects.update(gold=True)
    editor(ana).post("answer", card, value=BRAND)
    assert Item.objects.get().label.value == BOTH


def test_a_page_is_sent_as_its_tree_and_can_be_off_topic(page_project, editor, ana):
    add_page(page_project)
    (card,) = editor(ana, page_project).take()
    assert (card["interest"], card["nodes"][3]) == ("hiking", [3, 2, "li", "Water bottle"])
    editor(ana, page_project).post("answer", card, value={"nodes": [3], "off_topic": True})
    assert Item.objects.get().label.value == {"nodes": [], "off_topic": True}


def test_submit_and_next_needs_few_queries(project, editor, ana, django_assert_max_num_queries):
    for number in range(5):
        add_title(project, f"Acme Mug {number}")
    session = editor(ana)
    first, *ahead = session.take(count=3)
    with django_assert_max_num_queries(19):  # with the test's four savepoint statements
        session.post("answer", first, value=BOTH, have=[card["id"] for card in ahead])


def test_only_a_reviewer_sets_a_label_and_a_retry_adds_nothing(project, editor, ana, rui):
    mug = add_title(project, MUG)
    url, body = editor(rui).url("api-item-label", mug.pk), {"value": BOTH, "key": uuid4()}
    assert editor(ana).client.put(url, body).status_code == 403
    assert editor(rui).client.put(url, body).json() == editor(rui).client.put(url, body).json()
    assert Item.objects.labelled().get().label == mug.annotations.get(kind=Annotation.Kind.REVIEW)


def test_items_left_behind_return_soon_unless_the_editor_opens_again(project, editor, ana, ben):
    add_title(project, MUG)
    (card,) = editor(ana).take()

    def minutes_left_after_leaving(user):
        leaver = editor(user)
        leaver.client.post(leaver.url("api-leave"), {"assignments": [card["id"]]})
        return round((Assignment.objects.get().expires - timezone.now()) / timedelta(minutes=1))

    assert minutes_left_after_leaving(ana) == 1
    assert editor(ana).take() == [card]
    assert minutes_left_after_leaving(ben) == 30
