import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from annotation import answers, assignments, projects
from annotation.imports import reports, runs, staging, undo, uploads, work
from annotation.imports.titles import TitleAdder
from annotation.models import Annotation, Comment, ImportRun, Item
from foundation.errors import Conflict
from jobs import leases, queueing
from jobs.models import Job
from tests.annotation.imports.files import bring, column, source, take_back, terms
from tests.factories import add_title, spans

FIVE = "id,title,clicks\n1,A,1\n2,B,2\n3,C,3\n4,A,4\n5,D,5\n"


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(staging, "BATCH_TITLES", 2)


def everything(project):
    tables = Item.everything, project.products, Annotation.objects
    return tuple(list(rows.order_by("pk").values()) for rows in tables)


def test_undo_puts_everything_back_as_it_was(project):
    bring(project, "id,title,brand,clicks\n1,Acme Mug,Acme,4\n2,Acme Pan,Acme,2\n")
    before = everything(project)
    brand = spans("Acme", BN="Acme")
    run = bring(
        project,
        [
            {"id": "1", "text": "Acme Big Mug", "brand": "ACME", **brand},
            {"id": "7", "text": "Acme Mug", "clicks": 50, **brand},
            {"text": "Acme Pan", "suggestion": brand},
            {"text": "Acme Mug", "clicks": 9},
        ],
    )
    assert column(project, "quantity") == [59, 2, 1]
    assert reports.summary(take_back(run)) == "Undone: 1 removed."
    assert everything(project) == before


def test_undo_never_destroys_peoples_work(project, ana):
    run = bring(project, "title,clicks\nAnswered,900\nOpen now,90\nDiscussed,1\nUntouched,1\n")
    project.refresh_from_db()
    first, second = assignments.take(project, ana, 2)
    answers.submit(project, first, spans("Answered", PC="Answered"))
    Comment.objects.create(project=project, item=Item.objects.get(text="Discussed"), author=ana)
    take_back(run)
    assert column(project, "text") == ["Answered", "Open now", "Discussed"]
    assert (run.counts["removed"], run.counts["kept"]) == (1, 3)
    assert answers.submit(project, second, {"spans": []}).kind == "answer"


def test_undo_keeps_a_label_that_a_reviewer_corrected(project, rui):
    add_title(project, "Acme Mug")
    run = bring(project, [{"text": "Acme Mug", **spans("Acme Mug", BN="Acme")}])
    answers.decide(Item.objects.get(), rui, spans("Acme Mug", PC="Mug"))
    take_back(run)
    assert terms(project) == {"Acme Mug": [("Mug", "PC")]}


def test_what_a_later_import_also_brought_goes_only_with_that_one(project):
    first, second = bring(project, "id,title\n1,A\n2,B\n"), bring(project, "id,title\n2,B\n3,C\n")
    take_back(first)
    assert (column(project, "text"), project.products.count()) == (["B", "C"], 2)
    take_back(second)
    assert everything(project) == ([], [], [])


def test_undoing_later_feeds_in_any_order_never_loses_an_earlier_product(project):
    bring(project, "id,title,brand\n1,Mug,Acme\n")
    renamed = bring(project, "id,title,brand\n1,Big Mug,Acme\n")
    rebranded = bring(project, "id,title,brand\n1,Big Mug,Bolt\n")
    take_back(renamed)
    take_back(rebranded)
    assert list(project.products.values_list("source_id", "brand")) == [("1", "Acme")]


def test_a_repeated_upload_keeps_nothing_alive_and_the_file_can_come_again(project):
    first, second = bring(project, FIVE), bring(project, FIVE)
    take_back(first)
    assert column(project, "text") == []
    take_back(second)
    assert bring(project, FIVE).counts["added"] == 4


def test_undo_leaves_a_quantity_that_has_changed_since(project):
    add_title(project, "A")
    first = bring(project, "title,clicks\nA,5\n")
    bring(project, "title,clicks\nA,8\n")
    take_back(first)
    assert column(project, "quantity") == [8]


def test_an_import_is_undone_once(project):
    with pytest.raises(Conflict):
        take_back(take_back(bring(project, FIVE)))


def before_second_batch(monkeypatch, interrupt):
    real, calls = TitleAdder.add, []

    def add(*args):
        calls.append(None)
        if len(calls) == 2:
            interrupt()
        return real(*args)

    monkeypatch.setattr(TitleAdder, "add", add)


class Death(BaseException):
    """Stands for a kill: the job's row is left as running."""


def raising(error):
    def interrupt(*args):
        raise error

    return interrupt


def test_an_error_half_way_leaves_no_half_state(project, monkeypatch):
    before_second_batch(monkeypatch, raising(ZeroDivisionError))
    run = bring(project, FIVE)
    assert (run.state, everything(project)) == ("failed", ([], [], []))


def test_ctrl_c_half_way_leaves_no_half_state(project, monkeypatch):
    before_second_batch(monkeypatch, raising(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        bring(project, FIVE)
    assert (ImportRun.objects.get().state, everything(project)) == ("failed", ([], [], []))


def test_cancelling_the_job_takes_back_what_it_added(project, monkeypatch):
    monkeypatch.setattr("jobs.running.time.monotonic", iter(range(1, 10**9)).__next__)
    before_second_batch(monkeypatch, lambda: queueing.cancel(ImportRun.objects.get().job))
    run = bring(project, FIVE)
    assert (run.state, everything(project)) == ("failed", ([], [], []))


def test_cancelling_a_waiting_import_ends_it(project, run_jobs):
    run = runs.create(project, [source(FIVE)])
    runs.start(run)
    queueing.cancel(run.job)
    run_jobs()
    run.refresh_from_db()
    assert (run.state, run.uploads, column(project, "text")) == ("failed", [], [])


def test_the_next_worker_finishes_what_a_dead_one_began(project, monkeypatch):
    before_second_batch(monkeypatch, raising(Death))
    with pytest.raises(Death):
        bring(project, FIVE)
    leases.recover(Job.objects.all())
    runs.settle(project)
    assert column(project, "text", "quantity") == [("A", 5), ("B", 2), ("C", 3), ("D", 5)]
    assert reports.summary(ImportRun.objects.get()) == (
        "4 added, 0 already there, 1 repeated within the import, 0 refused."
    )


def test_half_an_import_cannot_be_downloaded(project, ada, as_user, monkeypatch):
    before_second_batch(monkeypatch, raising(Death))
    with pytest.raises(Death):
        bring(project, FIVE)
    path, client = reverse("api-export", args=[project.pk]), as_user(ada)
    assert client.get(path).status_code == 409
    page = client.get(reverse("exports", args=[project.pk])).content.decode()
    assert "An import is half way" in page
    assert path not in page
    leases.recover(Job.objects.all())
    runs.settle(project)
    assert len(client.get(path).getvalue().splitlines()) == 4


def test_the_next_worker_finishes_an_interrupted_undo(project, monkeypatch):
    run = bring(project, FIVE)
    with monkeypatch.context() as patch:
        patch.setattr(undo, "_remove_items", raising(Death))
        with pytest.raises(Death):
            take_back(run)
    leases.recover(Job.objects.all())
    runs.settle(project)
    assert everything(project) == ([], [], [])


def test_drafts_that_nobody_started_are_dropped_in_time(project):
    old, fresh = (runs.create(project, [source(FIVE)]) for _ in range(2))
    ImportRun.objects.filter(pk=old.pk).update(created=old.created - work.KEEP_DRAFTS)
    work.tidy()
    assert list(ImportRun.objects.all()) == [fresh]


def test_the_files_of_a_deleted_project_are_dropped_in_time(project):
    other = projects.create("Other", "titles")
    places = [runs.create(each, [source(FIVE)]).uploads[0][1] for each in (project, other)]
    other.delete()
    work.tidy()
    assert list(map(default_storage.exists, places)) == [True, True]
    uploads.discard_orphans(timezone.now())
    assert list(map(default_storage.exists, places)) == [True, False]
