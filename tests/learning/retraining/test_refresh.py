import pytest

from jobs.models import Job
from learning.retraining.refresh import NEW_LABELS, check_projects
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
