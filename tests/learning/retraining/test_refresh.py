import pytest
from django.db.models import F

from jobs.models import Job
from learning import sampling
from learning.models import PrelabelPass
from learning.prelabelling import titles
from learning.retraining.refresh import NEW_LABELS, PAUSE, check_projects
from termbase.editing import NewTerm, add_terms
from tests.factories import add_title
from tests.learning.shop import run, stock

pytestmark = pytest.mark.usefixtures("tiny_title_starter")


def waiting():
    check_projects()
    return list(Job.objects.filter(state="queued").values_list("name", flat=True))


def test_fast_retrains_by_itself_once_enough_labels_are_new(project, run_jobs):
    stock(project, NEW_LABELS - 1, 0)
    assert waiting() == []
    stock(project, 1, 0, skip=NEW_LABELS)
    assert waiting() == waiting() == ["learning.retrain_fast"]
    run_jobs()
    assert project.versions.get().slot == "fast"
    assert waiting() == []


def wait_out_the_pause(project):
    project.versions.update(promoted=F("promoted") - PAUSE)
    PrelabelPass.objects.update(began=F("began") - PAUSE)
    Job.objects.update(finished=F("finished") - PAUSE)


def test_a_new_fast_reads_a_shortlist_at_once_and_a_large_pool_after_a_pause(
    project, run_jobs, monkeypatch
):
    monkeypatch.setattr(sampling, "SHORTLIST", 10)
    monkeypatch.setattr(titles, "BEST_HEAD", 3)
    stock(project, 0, 0, open_=40)
    run("prelabel", project)
    stock(project, 60, 20)
    assert waiting() == ["learning.retrain_fast"]
    run_jobs()
    pool = project.items.filter(state="open").order_by("-priority")
    read_by = list(pool.values_list("suggested_by", flat=True))
    assert set(read_by[:3]) == {"version 1"} and set(read_by[13:]) == {"the starter model"}
    assert read_by.count("version 1") > 3
    assert waiting() == []

    wait_out_the_pause(project)
    assert waiting() == ["learning.prelabel"]
    run_jobs()
    assert set(pool.values_list("suggested_by", flat=True)) == {"version 1"}
    assert waiting() == []


def test_a_small_pool_is_read_whole_at_once_and_not_again(project, run_jobs):
    stock(project, 60, 20, open_=40)
    assert waiting() == ["learning.retrain_fast"]
    run_jobs()
    assert project.items.filter(suggested_by="version 1").count() == 40
    wait_out_the_pause(project)
    assert waiting() == []


def test_labels_that_teach_nothing_are_not_tried_again_and_again(project, run_jobs):
    for number in range(NEW_LABELS):
        add_title(project, f"no terms {number}", {"spans": []})
    assert waiting() == ["learning.retrain_fast"]
    run_jobs()
    assert not project.versions.exists()
    assert waiting() == []


def test_a_change_to_the_dictionary_reaches_the_prelabels(project):
    run("prelabel", project)
    assert waiting() == []
    add_terms(project, [NewTerm("Zorvik", "BN")], None)
    assert waiting() == ["learning.prelabel"]


@pytest.mark.parametrize("fate", ["cancelled", "forgotten"])
def test_the_dictionary_is_followed_whatever_became_of_the_last_pass(project, fate):
    job = run("prelabel", project)
    Job.objects.filter(pk=job.pk).update(state="cancelled", result=None)
    if fate == "forgotten":
        job.delete()
    assert waiting() == []
    add_terms(project, [NewTerm("Zorvik", "BN")], None)
    assert waiting() == ["learning.prelabel"]
