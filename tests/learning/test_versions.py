import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from foundation.errors import Conflict, Refused
from learning import loading, storage, versions
from learning.datasets import Dataset
from learning.evaluation import Verdict
from learning.models import Slot, StoredFolder
from learning.status import live_status
from learning.titles import starter
from tests.learning.shop import run, stock

pytestmark = pytest.mark.usefixtures("tiny_title_starter")


@pytest.fixture(autouse=True)
def own_cache(settings, tmp_path):
    settings.CACHE_DIR = tmp_path / "cache"


def add(project, goes_live=True, **changes):
    arguments = {"rival": versions.live(project, Slot.FAST)} | changes
    folder, verdict = storage.store(starter.FOLDER), Verdict(goes_live, "", None)
    return versions.add(project, Slot.FAST, folder, Dataset([], []), "", {}, verdict, **arguments)


def states(project):
    return list(project.versions.order_by("number").values_list("state", flat=True))


def weights(version):
    return Path(default_storage.path(f"models/{version.folder.name}/crfs.npz"))


def in_use(project):
    loading._in_memory.cache_clear()  # as in a worker that has just started
    return loading.title_model(project, Slot.BEST, print).name


def test_rolling_back_walks_through_the_versions_that_were_live_to_the_starter(project, ada):
    first, _, third = add(project), add(project, goes_live=False), add(project)
    versions.roll_back(third, ada)
    assert states(project) == ["live", "held", "rolled_back"]
    with pytest.raises(Conflict):
        versions.roll_back(third, ada)
    versions.roll_back(first, ada)
    assert in_use(project) == "the starter model"


def test_a_version_does_not_replace_one_that_it_was_not_compared_with(project):
    add(project)
    late = add(project, rival=None)
    assert states(project) == ["live", "held"]
    assert "went live meanwhile" in late.note


def test_promotion_is_announced(project, ada, monkeypatch):
    events = []
    monkeypatch.setattr(versions, "emit", lambda *event: events.append(event))
    versions.promote(add(project, goes_live=False), ada)
    facts = {"version": 1, "slot": "fast", "f1": None, "labels": 0, "promoted_by": "ada"}
    assert events == [(project.pk, "model.promoted", facts)]


def test_pruning_spares_the_live_version_its_predecessor_and_the_five_newest(project, ada):
    kept = [add(project), add(project)]
    held = [add(project, goes_live=False) for _ in range(5)]
    file = weights(held[0])
    held.append(add(project, goes_live=False))
    assert set(project.versions.exclude(folder=None)) == {*kept, *held[1:]}
    assert not file.parent.exists()
    with pytest.raises(Refused, match="pruned"):
        versions.promote(held[0], ada)


def test_a_truncated_file_is_named_and_the_version_before_takes_over(project):
    add(project)
    second = add(project)
    weights(second).write_bytes(weights(second).read_bytes()[:1000])
    stock(project, 0, 0, open_=1)
    job = run("prelabel", project)
    assert "Version 2 is damaged" in job.log and "crfs.npz is missing, cut short" in job.log
    assert states(project) == ["live", "damaged"]
    assert project.items.get().suggested_by == "version 1"


def test_a_damaged_local_copy_is_downloaded_again(project, settings):
    version = add(project)
    assert in_use(project) == "version 1"
    (settings.CACHE_DIR / "models" / version.folder.name / "crfs.npz").write_bytes(b"")
    assert in_use(project) == "version 1"
    shutil.rmtree(settings.CACHE_DIR)
    assert in_use(project) == "version 1"


def test_a_storage_that_is_down_does_not_condemn_a_version(project, monkeypatch):
    add(project)

    def down(name):
        raise ConnectionError

    monkeypatch.setattr(default_storage, "open", down)
    with pytest.raises(ConnectionError):
        in_use(project)
    assert states(project) == ["live"]


def test_files_of_an_interrupted_save_never_go_live_and_are_removed_later(project, monkeypatch):
    add(project)
    save = default_storage.save

    def save_one_and_die(name, content):
        save(name, content)
        raise KeyboardInterrupt

    monkeypatch.setattr(default_storage, "save", save_one_and_die)
    with pytest.raises(KeyboardInterrupt):
        add(project)
    left = StoredFolder.objects.get(version=None)
    storage.discard_abandoned()
    assert default_storage.exists(f"models/{left.name}")
    StoredFolder.objects.update(created=timezone.now() - timedelta(days=3))
    storage.discard_abandoned()
    assert not default_storage.exists(f"models/{left.name}")
    assert in_use(project) == "version 1"


def test_the_local_cache_keeps_a_bounded_number_of_folders(db, settings, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights").write_bytes(b"1")
    for _ in range(storage.CACHED_FOLDERS + 2):
        latest = storage.cached(storage.store(tmp_path / "model"))
    assert len(list(latest.parent.iterdir())) == storage.CACHED_FOLDERS
    assert latest.exists()


def test_the_status_of_a_project_with_no_version_counts_every_label(project):
    stock(project, 2, 1)
    assert live_status(project) == (None, None, 0, 3)
