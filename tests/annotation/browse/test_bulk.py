import pytest

from annotation import answers, assignments
from annotation.browse import bulk
from annotation.models import Item, Project
from tests.factories import add_page, add_title, spans

BRAND = spans("Acme", BN="Acme")


@pytest.fixture
def api(project):
    return f"/api/projects/{project.pk}/"


@pytest.fixture
def act(project, api, ada, as_user):
    def post(action, *items, user=ada, **fields):
        chosen = {} if "filter" in fields else {"ids": [item.pk for item in items]}
        response = as_user(user).post(f"{api}items/bulk/", {"action": action, **chosen, **fields})
        project.refresh_from_db()
        return response

    return post


def test_an_item_put_first_is_served_next_and_labels_are_left_alone(project, act, ana):
    add_title(project, "Acme Mug", quantity=999)
    rare, done = add_title(project, "Acme Jug"), add_title(project, "Acme Cup", BRAND)
    assert act("queue_first", rare, done).json()["message"] == (
        "Put first in the queue: 1. Left as they were: 1 (not waiting for a label)."
    )
    assert [lease.item.text for lease in assignments.take(project, ana, 3)] == [
        "Acme Jug",
        "Acme Mug",
    ]


def test_a_label_stays_until_the_item_is_labelled_again(project, act, ana):
    act("label_again", add_title(project, "Acme Cup", BRAND))
    assert project.items.labelled().exists()
    assert assignments.take(project, ana)[0].prelabel == BRAND


def test_skips_can_be_listed_and_requeued_together(project, act, ana, rui, listed):
    for text in ("Acme Mug", "Acme Cup"):
        add_title(project, text)
    for lease in assignments.take(project, ana, 2):
        assignments.skip(lease)
    project.refresh_from_db()
    assert (assignments.take(project, ana), len(listed(skipped=1))) == ([], 2)
    assert act("requeue_skips", user=rui, filter={"skipped": True}).json()["changed"] == 2
    assert (len(assignments.take(project, ana, 2)), listed(skipped=1)) == (2, [])


def test_only_labelled_items_become_gold(project, act, listed):
    add_title(project, "Acme Mug")
    cup = add_title(project, "Acme Cup", BRAND)
    act("set_gold", filter={})
    assert listed(gold=1) == ["Acme Cup"]
    act("unset_gold", cup)
    assert listed(gold=1) == []


def test_setting_an_industry_never_makes_two_equal_items(project, act, listed):
    for text, industry in [
        ("Mug", "HG"),
        ("Mug", "na"),
        ("Cup", "na"),
        ("Cup", "FD"),
        ("Jug", "na"),
    ]:
        add_title(project, text, industry=industry)
    assert "Left as they were: 2" in act("set_industry", filter={}, industry="HG").json()["message"]
    assert sorted(listed(industry="HG")) == ["Cup", "Jug", "Mug"]
    assert act("set_industry", filter={}, industry="ZZ").status_code == 400


def test_deleting_says_what_will_go_and_can_be_undone(project, api, act, ada, as_user, listed):
    client = as_user(ada)
    add_title(project, "Acme Cup", BRAND, gold=True)
    add_title(project, "Acme Mug")
    add_title(project, "Oak Desk")
    before = list(Item.everything.order_by("pk").values())
    loss = client.post(f"{api}deletions/preview/", {"filter": {"q": "acme"}}).json()
    assert loss == {"items": 2, "labelled": 1, "gold": 1, "annotations": 1, "comments": 0}

    deletion = act("delete", filter={"q": "acme"}).json()["deletion"]
    assert (listed(), project.items.labelled().count()) == (["Oak Desk"], 0)
    assert [lease.item.text for lease in assignments.take(project, ada, 3)] == ["Oak Desk"]
    assert "holding “acme”" in client.get(f"/projects/{project.pk}/items/?state=deleted").text

    assert client.post(f"{api}deletions/{deletion}/undo/").json()["changed"] == 2
    assert list(Item.everything.order_by("pk").values())[:2] == before[:2]
    assert client.get(f"{api}deletions/").json()["count"] == 0


def test_a_half_answered_item_gets_exactly_its_missing_answer_after_an_undo(
    project, act, ana, ben, rui
):
    Project.objects.update(overlap_share=1)
    item = add_title(project, "Acme Mug")
    answers.submit(project, assignments.take(project, ana)[0], BRAND)
    assignments.take(project, ben)
    act("delete", item)
    act("restore", item)
    assert not assignments.take(project, ana)
    lease = assignments.take(project, rui)[0]
    assert not assignments.take(project, ben)
    answers.submit(project, lease, BRAND)
    assert project.items.get().state == Item.State.DONE


def test_many_items_go_to_a_job_that_spares_what_came_later(
    project, api, act, ada, as_user, add_many, listed, run_jobs, monkeypatch
):
    monkeypatch.setattr(bulk, "AT_ONCE", 4)
    add_many(f"Acme Mug {number}" for number in range(10))
    job = act("delete", filter={"q": "mug"})
    assert job.status_code == 202
    add_title(project, "Later Mug")
    run_jobs()
    assert listed() == ["Later Mug"]
    page = as_user(ada).get(f"/projects/{project.pk}/items/?job={job.json()['id']}").text
    assert "Deleted: 10." in page
    assert (
        as_user(ada).post(f"{api}deletions/{project.deletions.get().pk}/undo/").status_code == 202
    )
    run_jobs()
    assert len(listed()) == 11


@pytest.mark.parametrize(
    "choice", [{}, {"filter": {"serach": "mug"}}, {"filter": {"q": ""}}, {"filter": {}, "ids": [1]}]
)
def test_an_unclear_choice_deletes_nothing(project, api, ada, as_user, choice):
    add_title(project, "Acme Mug")
    assert as_user(ada).post(f"{api}items/bulk/", {"action": "delete", **choice}).status_code == 400
    assert project.items.count() == 1


def test_reviewers_do_not_delete_and_nobody_reaches_into_another_project(
    project, page_project, act, rui
):
    assert act("delete", add_title(project, "Acme Mug"), user=rui).status_code == 403
    assert act("delete", add_page(page_project)).json()["changed"] == 0


def test_an_item_shows_its_full_history_even_when_deleted(
    project, api, act, ana, ben, rui, as_user
):
    item, client = add_title(project, "Acme Mug", suggestion=spans("Acme", PL="Acme")), as_user(rui)
    assignments.skip(assignments.take(project, ben)[0])
    project.refresh_from_db()
    answers.submit(project, assignments.take(project, ana)[0], BRAND)
    answers.decide(item, rui, {"spans": []})
    client.post(f"{api}items/{item.pk}/comments/", {"text": "Not a brand here."})
    act("delete", item)
    history = client.get(f"{api}items/{item.pk}/").json()
    assert [(a["author"], a["kind"]) for a in history["annotations"]] == [
        ("ana", "answer"),
        ("rui", "review"),
    ]
    assert (history["skipped_by"], history["comments"][0]["text"]) == (["ben"], "Not a brand here.")
    assert "Deleted by ada" in client.get(f"/projects/{project.pk}/items/{item.pk}/").text


def test_a_pages_history_names_its_nodes(page_project, rui, as_user):
    item = add_page(page_project, label={"nodes": [3, 5], "off_topic": False})
    page = as_user(rui).get(f"/projects/{page_project.pk}/items/{item.pk}/").text
    assert "Water bottle · Rain jacket" in page


def test_a_misspelt_filter_in_a_form_deletes_nothing(project, ada, as_user):
    add_title(project, "Acme Mug")
    fields = {"action": "delete", "filter.query": "desk"}
    response = as_user(ada).post(f"/api/projects/{project.pk}/items/bulk/", fields, "multipart")
    assert (response.status_code, project.items.count()) == (415, 1)


def test_the_statement_counts_the_comments_of_the_chosen_items_alone(project, act, ada, as_user):
    items = [add_title(project, text) for text in ("Acme Mug", "Acme Cup", "Oak Desk")]
    for item in (*items, items[0]):
        item.comments.create(project=project, author=ada)
    act("delete", items[1])
    url = f"/api/projects/{project.pk}/deletions/preview/"
    loss = as_user(ada).post(url, {"filter": {"q": "acme"}}).json()
    assert loss == {"items": 1, "labelled": 0, "gold": 0, "annotations": 0, "comments": 2}
    assert not any(as_user(ada).post(url, {"ids": []}).json().values())
