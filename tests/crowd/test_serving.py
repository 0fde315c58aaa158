from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import Count, F

from crowd import budgets, serving
from crowd.models import Answer, Batch
from crowd.quality.levels import Level
from foundation.errors import Conflict
from tests.crowd.helpers import add_candidates, always_yes, hire, open_batch, work


def abandon():
    Answer.objects.filter(level=None).update(asked_at=F("asked_at") - serving.LEASE)


def test_nobody_answers_a_question_twice(project):
    add_candidates(project)
    open_batch(project, rule="paper")
    (worker,) = hire(project, "A")
    assert len(set(work(worker))) == 6
    assert work(worker) == []


def test_reloading_gives_the_same_question(project):
    add_candidates(project)
    open_batch(project)
    (worker,) = hire(project, "A")
    assert serving.take(worker) == serving.take(worker)


def test_an_abandoned_question_is_offered_again_and_a_late_answer_still_counts(project):
    add_candidates(project, 1, 0)
    batch = open_batch(project)
    a, b, c = hire(project, "A", "B", "C")
    lease = serving.take(a)
    work(b)
    assert serving.take(c) is None
    abandon()
    assert work(c) == [lease.question]
    serving.submit(a, lease.question_id, Level.LIKELY)
    assert budgets.spent(batch) == 3


def test_a_late_answer_cannot_break_the_budget(project):
    add_candidates(project, 1, 0)
    open_batch(project)
    Batch.objects.update(budget_cents=1)
    a, b = hire(project, "A", "B")
    lease = serving.take(a)
    abandon()
    work(b)
    with pytest.raises(Conflict):
        serving.submit(a, lease.question_id, Level.NO)


def test_a_repeated_or_corrected_answer_is_paid_once_and_only_the_latest_can_change(project):
    add_candidates(project)
    batch = open_batch(project)
    (worker,) = hire(project, "A")
    first, latest = work(worker, always_yes, most=2)
    serving.submit(worker, first.pk, Level.DEFINITELY)
    serving.submit(worker, latest.pk, Level.MAYBE)
    with pytest.raises(Conflict):
        serving.submit(worker, first.pk, Level.NO)
    assert list(Answer.objects.order_by("pk").values_list("level", flat=True)) == [0, 2]
    assert budgets.spent(batch) == 2


def test_a_question_that_was_not_handed_out_cannot_be_answered(project):
    add_candidates(project)
    question = open_batch(project).questions.first()
    with pytest.raises(Conflict):
        serving.submit(*hire(project, "A"), question.pk, Level.NO)


def test_the_qualifying_round_comes_first_and_once(project):
    add_candidates(project, 1, 1)
    open_batch(project, qualifying=True)
    (worker,) = hire(project, "A")
    assert [question.kind for question in work(worker)] == ["practice"] * 5 + ["term"] * 2
    add_candidates(project, 1, 0)
    open_batch(project, qualifying=True)
    assert [question.kind for question in work(worker)] == ["term"]


@pytest.mark.parametrize("level", [Level.DEFINITELY, Level.NO])
@pytest.mark.parametrize("kind", ["project", "page_project"])
def test_one_answer_to_everything_fails_both_qualifying_rounds_and_is_paid(request, kind, level):
    project = request.getfixturevalue(kind)
    add_candidates(project, 1, 0)
    open_batch(project, qualifying=True)
    (worker,) = hire(project, "A")
    assert [question.kind for question in work(worker, lambda q: level)] == ["practice"] * 10
    assert "qualifying round" in worker.evidence
    assert worker.payments.get().cents == 10


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("budget", "answers"), [(100, 30), (17, 17)])
def test_workers_at_once_exceed_neither_the_answers_wanted_nor_the_budget(
    project, monkeypatch, budget, answers
):
    monkeypatch.setattr("jobs.queueing.wake", lambda queue: None)
    add_candidates(project, 5, 5)
    batch = open_batch(project, rule="paper")
    Batch.objects.update(budget_cents=budget)

    def shift(worker):
        try:
            work(worker)
        finally:
            connection.close()

    crowd = hire(project, *"ABCDEFGH")
    with ThreadPoolExecutor(len(crowd)) as pool:
        list(pool.map(shift, crowd))
    assert Answer.objects.count() == budgets.spent(batch) == answers
    assert not batch.questions.annotate(n=Count("answers")).filter(n__gt=3).exists()
