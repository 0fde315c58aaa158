from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from annotation import answers, assignments, queue
from annotation.models import Annotation, Assignment, Item, Reason
from annotation.review import adjudication
from foundation.errors import Conflict, Refused
from tests.factories import add_page, add_title, spans

MUG = "Acme Mug"
BRAND = spans(MUG, BN="Acme")
BOTH = spans(MUG, BN="Acme", PC="Mug")


def take(project, user):
    project.refresh_from_db()
    return next(iter(assignments.take(project, user)), None)


def answer(project, user, value):
    return answers.submit(project, take(project, user), value)


def expire_leases():
    Assignment.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assignments.release_expired()


@pytest.fixture
def mug(project):
    return add_title(project, MUG)


@pytest.fixture
def overlapping(project):
    project.overlap_share = 1
    project.save()


def test_with_no_model_the_most_clicked_title_comes_first(project, ana):
    for quantity in (3, 90, 1):
        add_title(project, f"Lamp {quantity}", quantity=quantity)
    served = [a.item.text for a in assignments.take(project, ana, 3)]
    assert served == ["Lamp 90", "Lamp 3", "Lamp 1"]


def test_a_reload_shows_the_same_item_and_nobody_else_gets_it(project, mug, ana, ben):
    assert take(project, ana) == take(project, ana)
    assert take(project, ben) is None


def test_with_overlap_two_an_item_goes_to_exactly_two_people(
    project, overlapping, mug, ana, ben, rui
):
    answer(project, ana, BOTH)
    assert take(project, ana) is None
    assert not Item.objects.labelled()
    answer(project, ben, BOTH)
    assert take(project, rui) is None
    assert Item.objects.labelled().get().label.value == BOTH


def test_differing_answers_stay_out_of_training_until_settled(
    project, overlapping, mug, ana, ben, rui
):
    answer(project, ana, BOTH)
    answer(project, ben, BRAND)
    assert Item.objects.get().state == Item.State.DISPUTED
    assert not Item.objects.labelled()
    answers.decide(mug, rui, BRAND)
    assert Item.objects.labelled().get().label.value == BRAND


def test_a_correction_cannot_overrule_a_reviewer(project, mug, ana, rui):
    assignment = take(project, ana)
    answers.submit(project, assignment, BOTH)
    answers.decide(mug, rui, BRAND)
    assert answers.submit(project, assignment, BOTH).kind == Annotation.Kind.LATE
    assert Item.objects.get().label.value == BRAND


def test_a_correction_replaces_the_label_and_keeps_the_history(project, mug, ana):
    assignment = take(project, ana)
    answers.submit(project, assignment, BRAND)
    answers.submit(project, assignment, BOTH)
    assert Item.objects.get().label.value == BOTH
    assert mug.annotations.count() == 2


def test_a_reviewers_decision_lowers_the_flags(project, mug, ana, rui):
    answers.flag(take(project, ana), "A set?")
    answers.decide(mug, rui, BOTH)
    assert mug.comments.get().resolved


def test_an_answer_that_was_sent_back_makes_no_label_until_it_is_redone(
    project, overlapping, mug, ana, ben, rui
):
    adjudication.send_back(answer(project, ana, BRAND), rui, "Look again")
    answer(project, ben, BRAND)
    assert not Item.objects.labelled()
    answer(project, ana, BRAND)
    assert Item.objects.labelled().get().label.value == BRAND


def test_a_deactivated_persons_items_go_to_others(project, mug, ana, ben):
    take(project, ana)
    ana.is_active = False
    ana.save()
    assignments.release_expired()
    assert take(project, ben).item == mug


def test_a_retried_request_stores_one_annotation(project, mug, ana):
    assignment, key = take(project, ana), uuid4()
    assert answers.submit(project, assignment, BOTH, key) == answers.submit(
        project, assignment, BOTH, key
    )
    assert Annotation.objects.count() == 1


def test_a_key_cannot_serve_two_items(project, mug, ana):
    add_title(project, "Acme Jug")
    first, second = assignments.take(project, ana, 2)
    key = uuid4()
    answers.submit(project, first, BRAND, key)
    with pytest.raises(Conflict):
        answers.submit(project, second, BRAND, key)


def test_an_expired_claim_is_offered_again_and_its_late_answer_is_kept(project, mug, ana, ben):
    stale = take(project, ana)
    expire_leases()
    answer(project, ben, BOTH)
    assert answers.submit(project, stale, BRAND).kind == Annotation.Kind.LATE
    assert Item.objects.get().label.value == BOTH


def test_an_answer_after_a_long_break_counts_if_nobody_took_the_item(project, mug, ana, ben):
    stale = take(project, ana)
    expire_leases()
    answers.submit(project, stale, BRAND)
    assert Item.objects.get().label.value == BRAND
    assert take(project, ben) is None


def test_a_skipped_item_goes_to_others_until_it_is_requeued(project, mug, ana):
    assignments.give_back(take(project, ana), Assignment.State.SKIPPED)
    assert take(project, ana) is None
    assert assignments.requeue_skipped(project, ana) == 1
    assert take(project, ana).item == mug


def test_an_offered_item_jumps_the_queue_whatever_the_model_says(project, mug, ana):
    answer(project, ana, BRAND)
    other = add_title(project, "Lamp", quantity=1000)
    queue.offer([mug.pk], Reason.CROWD_REJECTED, queue.CROWD_REJECTED, "“Acme”")
    queue.suggest(
        project,
        [
            queue.Suggested(mug.pk, BOTH, "fast", 0.9, 1.1),
            queue.Suggested(other.pk, {"spans": []}, "fast", 0.1, 1.9),
        ],
    )
    again = take(project, ana)
    assert (again.item, again.item.reason, again.prelabel) == (mug, Reason.CROWD_REJECTED, BRAND)
    answers.submit(project, again, BOTH)
    assert Item.objects.labelled().get().label.value == BOTH


def test_a_gold_item_hides_its_label_and_keeps_it(project, ana):
    add_title(project, MUG, BOTH, gold=True)
    project.gold_share = 1
    project.save()
    assert take(project, ana) is None, "with nothing else waiting, gold would give itself away"
    usual = add_title(project, "Acme Jug")
    check = take(project, ana)
    assert check.prelabel is None
    assert answers.submit(project, check, BRAND).kind == Annotation.Kind.CHECK
    assert Item.objects.get(gold=True).label.value == BOTH
    assert take(project, ana).item == usual


@pytest.mark.parametrize("span", [(0, 99, "BN"), (0, 4, "ZZ"), (2, 2, "BN"), (4, 5, "BN")])
def test_a_span_that_does_not_fit_is_refused(project, mug, ana, span):
    with pytest.raises(Refused):
        answer(project, ana, {"spans": [dict(zip(("start", "end", "label"), span, strict=True))]})
    assert not Annotation.objects.exists()


def test_a_page_label_names_only_nodes_of_that_page(page_project, ana):
    add_page(page_project)
    with pytest.raises(Refused, match="no node 77"):
        answer(page_project, ana, {"nodes": [3, 77]})
    assert answer(page_project, ana, {"nodes": [4, 3]}).value["nodes"] == [3, 4]


def test_what_an_editor_has_loaded_stays_with_someone_at_work(project, ana, ben, mug):
    held = take(project, ana)
    Assignment.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert assignments.take(project, ana, count=0, have=[held.pk]) == []
    assignments.release_expired()
    assert take(project, ben) is None
