import pytest

from annotation import answers
from annotation.models import Item
from foundation.errors import Refused
from jobs.models import Job
from jobs.running import Run
from learning import suspects, versions
from learning.models import Analysis, StoredFolder
from learning.retraining import titles
from learning.status import live_status
from termbase.editing import NewTerm, add_terms
from tests.factories import spans
from tests.learning.shop import HELD_OUT, TRAINING, label_next, run, stock, train_fast

pytestmark = pytest.mark.usefixtures("tiny_title_starter")


def test_a_version_goes_live_on_titles_that_it_never_trained_on(project, run_jobs):
    (waiting,) = stock(project, open_=1)
    version = train_fast(project)
    assert (version.state, version.labels, version.cross_validated) == ("live", 30, False)
    assert "for the starter model, on the same 20 titles" in version.note
    trained_on = Item.objects.filter(label__in=version.detail.annotations)
    assert {item.text for item in trained_on} == set(TRAINING[:30])
    run_jobs()
    waiting.refresh_from_db()
    assert waiting.suggested_by == "version 1"
    stock(project, 2, 0, skip=30)
    assert live_status(project) == (version, version.scores["f1"], 20, 2)
    assert version.f1 > 90


def test_a_worse_version_is_held_back(project, rui):
    stock(project)
    first = train_fast(project)
    for item in project.items.filter(text__in=TRAINING):
        answers.decide(item, rui, spans(item.text, PI=item.text))
    second = train_fast(project)
    assert second.state == "held" and "does not pass the gate" in second.note
    assert versions.leading(project) == first


def test_the_same_labels_are_not_trained_on_twice(project):
    stock(project)
    train_fast(project)
    job = run("retrain", project, slot="fast")
    assert job.result == {"message": "Nothing has changed since version 1 (fast).", "versions": []}


def test_too_few_labels_get_a_plain_message(project):
    stock(project, training=8, held_out=3)
    with pytest.raises(Refused, match=r"at least 10 .* has 8\. .*3 more are kept for evaluation"):
        run("retrain", project)


def test_with_no_evaluation_set_yet_cross_validation_decides_and_best_waits(project, ana):
    stock(project, 0, 0, open_=20)
    label_next(project, ana, 20)
    job = run("retrain", project)
    version = project.versions.get()
    assert (version.state, version.cross_validated, version.scores["items"]) == ("live", True, 20)
    assert "The best model trains once 20 titles" in job.result["message"]


def test_without_the_encoder_the_fast_model_carries_on(project, monkeypatch, tmp_path):
    monkeypatch.setenv("TAGSHELF_TITLE_ENCODER", str(tmp_path))
    stock(project)
    message = run("retrain", project).result["message"]
    assert "Version 1 (fast) is live" in message and "needs no encoder, carries on" in message


def test_best_reads_the_head_of_the_queue_with_a_fresher_fast(
    project, ada, monkeypatch, tiny_encoder_folder
):
    monkeypatch.setenv("TAGSHELF_TITLE_ENCODER", str(tiny_encoder_folder))
    monkeypatch.setattr("learning.prelabelling.titles.BEST_HEAD", 2)
    stock(project, open_=6)
    assert run("retrain", project).result["versions"] == [1, 2]
    versions.promote(project.versions.get(slot="best"), ada)
    stock(project, 5, 0, skip=30)
    train_fast(project)
    run("prelabel", project)
    sources = [item.suggested_by for item in project.items.filter(slots=1).order_by("-priority")]
    assert sources[:2] == ["version 2 with version 3"] * 2
    assert sources.count("version 3") >= 2


def test_folds_trained_as_child_jobs_give_the_same_model(project, monkeypatch):
    stock(project)
    add_terms(project, [NewTerm("Zorvik", "BN"), NewTerm("Elsewhere", "BN")], None)
    alone = train_fast(project)
    alone.delete()
    monkeypatch.setattr(titles, "FAN_OUT_FROM", 1)
    shared_out = train_fast(project)
    assert Job.objects.filter(name="learning.fold", state="done").count() == 5
    assert shared_out.folder.checksums == alone.folder.checksums
    assert StoredFolder.objects.count() == 2  # the snapshot and the folds are gone


def test_a_cancelled_training_leaves_no_version(project, monkeypatch):
    stock(project)
    progress = Run.progress

    def cancel_once_training(self, share, stage=""):
        Job.objects.update(cancel_requested="CRF" in stage)
        progress(self, share, stage)

    monkeypatch.setattr(Run, "progress", cancel_once_training)
    with pytest.raises(Refused, match="cancelled"):
        run("retrain", project)
    assert not project.versions.exists() and not StoredFolder.objects.exists()


def test_a_wrong_label_is_listed_and_gets_one_second_look(project, ana):
    stock(project, training=60)
    wrong = project.items.get(text=TRAINING[0])
    wrong.label.value["spans"][0]["label"] = "ME"
    wrong.label.save()
    train_fast(project)
    (suspect,) = suspects.listed(project)
    assert "as ME, but the model reads" in suspect.explanation
    held_out = project.items.get(text=HELD_OUT[0])
    assert suspects.send(project, [wrong.pk, held_out.pk]) == 1
    (served,) = label_next(project, ana, 1)
    assert (served, served.reason) == (wrong, "second_look")
    assert not suspects.listed(project)


def test_retraining_has_the_labels_plotted(project, run_jobs):
    stock(project, training=50)
    train_fast(project)
    run_jobs()
    analysis = Analysis.objects.get()
    assert [size for size, _ in analysis.curve] == [12, 25, 50]
    assert analysis.matrix["HG"]["HG"] > 90
