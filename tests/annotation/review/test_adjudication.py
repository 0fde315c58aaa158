from types import SimpleNamespace

import pytest

from annotation import answers, assignments
from annotation.labels import node_value
from annotation.models import Item, Reason
from annotation.review import adjudication, comparison
from tests.factories import add_page, add_title, spans

TEXT = "Acme Red Mug"
ANAS, BENS = spans(TEXT, BN="Acme", PF="Red", PC="Mug"), spans(TEXT, BN="Acme", PC="Mug")


@pytest.fixture
def dispute(project, shared_items, answer, ana, ben, rui, as_user):
    item, client = add_title(project, TEXT), as_user(rui)
    api = f"/api/projects/{project.pk}/items/{item.pk}"
    return SimpleNamespace(
        item=item,
        anas=answer(project, ana, ANAS),
        bens=answer(project, ben, BENS),
        post=lambda action, **fields: client.post(f"{api}/{action}/", fields),
        waiting=lambda: client.get(f"/api/projects/{project.pk}/review/").json()["results"],
    )


def test_a_dispute_stays_out_of_training_until_an_answer_is_picked(project, dispute, rui):
    assert [row["id"] for row in dispute.waiting()] == [dispute.item.pk]
    assert not project.items.labelled().exists()
    assert dispute.post("pick", annotation=dispute.bens.pk).status_code == 201
    label = project.items.labelled().get().label
    assert (label.value, label.author, dispute.waiting()) == (BENS, rui, [])


def test_a_second_reviewer_does_not_overrule_the_first_unawares(project, dispute):
    dispute.post("pick", annotation=dispute.anas.pk, seen=dispute.bens.pk)
    assert dispute.post("pick", annotation=dispute.bens.pk, seen=dispute.bens.pk).status_code == 409
    assert project.items.get().label.value == ANAS


def test_only_the_items_own_annotations_can_be_picked(project, dispute):
    other = add_title(project, "Acme Red Cup", ANAS)
    assert dispute.post("pick", annotation=other.label_id).status_code == 404


def test_what_differs_is_marked_in_each_answer_even_where_it_has_no_span():
    def marked(label):
        pieces = comparison.pieces(TEXT, label, [ANAS, BENS])
        assert "".join(piece.text for piece in pieces) == TEXT
        return [(piece.text, piece.code) for piece in pieces if piece.differs]

    assert (marked(ANAS), marked(BENS)) == ([("Red", "PF")], [("Red", "")])


def test_a_page_dispute_shows_the_differing_nodes_among_their_neighbours(
    page_project, shared_items, answer, ana, ben, rui, as_user
):
    add_page(page_project)
    answer(page_project, ana, node_value([3, 4, 5]))
    answer(page_project, ben, node_value([3, 5]))
    case = as_user(rui).get(f"/projects/{page_project.pk}/review/").context["case"]
    assert case.differences == [("Hiking boots", ["Chosen", ""], "Water bottle", "Rain jacket")]
    assert len(case.agreed) == 2


def test_work_sent_back_goes_to_its_annotator_alone_with_the_comment(project, dispute, ben, ada):
    add_title(project, "Oak Desk", quantity=999)
    assert (
        dispute.post("send-back", annotation=dispute.bens.pk, comment="A colour.").status_code
        == 201
    )
    assert assignments.take(project, ada, 2)[-1].item.text == "Oak Desk"
    lease = assignments.take(project, ben)[0]
    assert (lease.item, lease.prelabel) == (dispute.item, BENS)
    assert (lease.item.reason, lease.item.reason_detail) == (Reason.SENT_BACK, "rui: A colour.")


@pytest.mark.parametrize(("second", "state"), [(ANAS, "done"), (BENS, "disputed")])
def test_the_correction_ends_the_dispute_only_if_it_agrees(
    project, dispute, answer, ben, second, state
):
    dispute.post("send-back", annotation=dispute.bens.pk, comment="Look again.")
    answer(project, ben, second)
    assert project.items.get().state == state


def test_a_settled_item_that_is_sent_back_leaves_training_until_it_is_redone(
    project, dispute, answer, ben
):
    dispute.post("pick", annotation=dispute.bens.pk)
    dispute.post("send-back", annotation=dispute.bens.pk, comment="We both missed one.")
    assert not project.items.labelled().exists()
    answer(project, ben, ANAS)
    assert project.items.labelled().get().label.value == ANAS


def test_work_sent_back_and_never_redone_goes_to_someone_else(project, dispute, ben, ada):
    dispute.post("send-back", annotation=dispute.bens.pk, comment="Look again.")
    assignments.give_back(assignments.take(project, ben)[0])
    project.refresh_from_db()
    assert assignments.take(project, ada)[0].item == dispute.item


def test_work_cannot_go_back_to_someone_who_has_left(project, dispute, ben):
    project.memberships.filter(user=ben).delete()
    assert dispute.post("send-back", annotation=dispute.bens.pk, comment="Hm.").status_code == 400
    assert project.items.get().state == Item.State.DISPUTED


def test_a_flag_waits_until_it_is_resolved(project, ana, rui, as_user):
    item, client = add_title(project, TEXT), as_user(rui)
    answers.flag(assignments.take(project, ana)[0], "Is <Red> a line?")
    assert "Is &lt;Red&gt; a line?" in client.get(f"/projects/{project.pk}/review/").text
    client.post(f"/api/projects/{project.pk}/items/{item.pk}/resolve/")
    assert "Nothing to settle" in client.get(f"/projects/{project.pk}/review/").text


def test_annotators_do_not_see_each_others_answers(project, dispute, ana, as_user):
    for path in ("review/", "quality/", "items/", f"items/{dispute.item.pk}/"):
        for start in ("", "/api"):
            assert as_user(ana).get(f"{start}/projects/{project.pk}/{path}").status_code == 403


def test_sending_back_again_takes_back_the_place_that_was_let_go(project, dispute, ben, ada):
    dispute.post("send-back", annotation=dispute.bens.pk, comment="Look again.")
    assignments.give_back(assignments.take(project, ben)[0])
    dispute.post("send-back", annotation=dispute.bens.pk, comment="Please do.")
    project.refresh_from_db()
    assert (len(assignments.take(project, ada)), len(assignments.take(project, ben))) == (0, 1)


def test_a_half_answered_item_that_is_sent_back_still_reaches_its_second_annotator(
    project, shared_items, answer, ana, ben, rui
):
    add_title(project, "Oak Desk", quantity=999)
    item = add_title(project, TEXT)
    answer(project, ben, {"spans": []})
    answer(project, ana, {"spans": []})
    adjudication.send_back(answer(project, ana, ANAS), rui, "Look again.")
    project.refresh_from_db()
    assert [lease.item for lease in assignments.take(project, ben)] == [item]
