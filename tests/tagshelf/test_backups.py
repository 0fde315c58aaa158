"""The backup, restore and move commands, run as users run them."""

import json
import os
import subprocess
import sys
from zipfile import ZipFile

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotation import projects
from benchmarks import faults
from foundation.errors import Refused
from tagshelf import backups, databases
from tests.factories import add_page
from tests.learning import shop

PREDICT = """
from annotation.models import Project
from annotation.spans import Title
from learning.loading import title_model
live = title_model(Project.objects.get(name="Shop"), "fast", print)
print(live.name, live.model.parse([Title("kettle red Nimbo Zorvik")]))
"""


def tagshelf(env, *arguments, ok=True):
    command = [sys.executable, "-m", "tagshelf", *map(str, arguments)]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.returncode == 0) == ok, done.stderr
    return done.stdout if ok else done.stderr


def contents(env):
    shell = [sys.executable, "manage.py", "shell", "--no-imports", "-c", PREDICT]
    prediction = subprocess.run(shell, env=env, capture_output=True, text=True, check=True).stdout
    return prediction, *(tagshelf(env, "export", "--project", name) for name in ("Shop", "Lists"))


@pytest.fixture
def empty_machine(process_env, tmp_path):
    return process_env | {"TAGSHELF_HOME": str(tmp_path / "new"), "DATABASE_URL": ""}


@pytest.fixture
def empty_postgres(transactional_db):
    if connection.vendor != "postgresql":
        pytest.skip("This needs DATABASE_URL to name a PostgreSQL server.")
    name = f"test_moved_{os.getpid()}"
    connection.cursor().execute(f"CREATE DATABASE {name}")
    yield f"{os.environ['DATABASE_URL'].rsplit('/', 1)[0]}/{name}"
    connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def trained(project, page_project, transactional_db):
    shop.stock(project, open_=5)
    shop.train_fast(project)
    add_page(page_project, label={"nodes": [3], "off_topic": False})


def test_a_backup_made_while_people_work_restores_whole(
    trained, server, process_env, empty_machine, tmp_path
):
    busy = projects.create("Busy", "titles")
    faults.stock(busy, 2000)
    server.start("--no-workers")
    with faults.annotators(server, busy, 2, patient=False, pause=0.05) as acknowledged:
        while not acknowledged:
            server.call("GET", "/healthz")
        before = len(acknowledged)
        tagshelf(process_env, "backup", tmp_path / "b.zip")
    refusal = tagshelf(process_env, "restore", tmp_path / "b.zip", "--overwrite", ok=False)
    assert "Stop the server first" in refusal
    tagshelf(empty_machine, "restore", tmp_path / "b.zip")

    restored = contents(empty_machine)
    assert restored == contents(process_env)
    assert restored[0].startswith("version 1")
    rows = map(json.loads, tagshelf(empty_machine, "export", "--project", "Busy").splitlines())
    assert before <= sum(row["spans"] is not None for row in rows) <= len(acknowledged)
    assert "already has data" in tagshelf(empty_machine, "restore", tmp_path / "b.zip", ok=False)


def test_an_sqlite_installation_moves_to_postgresql(
    empty_postgres, trained, process_env, empty_machine, tmp_path
):
    tagshelf(process_env, "backup", tmp_path / "b.zip")
    tagshelf(empty_machine, "restore", tmp_path / "b.zip")
    tagshelf(empty_machine, "move", empty_postgres)
    moved = empty_machine | {"DATABASE_URL": empty_postgres}
    assert contents(moved) == contents(process_env)

    (tmp_path / "more.txt").write_text("Oak Desk\n")
    tagshelf(moved, "import", tmp_path / "more.txt", "--project", "Shop")
    assert "already has" in tagshelf(empty_machine, "move", empty_postgres, ok=False)
    tagshelf(moved, "restore", tmp_path / "b.zip", "--overwrite")
    assert "Oak Desk" not in tagshelf(moved, "export", "--project", "Shop")


def test_a_backup_holds_no_secret_key_and_no_session(ada, as_user, process_env, settings, tmp_path):
    session = as_user(ada).cookies["sessionid"].value
    tagshelf(process_env, "backup", tmp_path / "b.zip")
    with ZipFile(tmp_path / "b.zip") as archive:
        everything = b"".join(archive.read(name) for name in archive.namelist())
    assert b"ada" in everything
    assert session.encode() not in everything
    assert settings.SECRET_KEY.encode() not in everything


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"tagshelf-backup.json": '{"format": 99}'}, "newer version"),
        (
            {
                "tagshelf-backup.json": '{"format": 1}',
                "database.sqlite3": "",
                "files/../../out": "",
            },
            "damaged",
        ),
        ({"notes.txt": ""}, "not a tagshelf backup"),
    ],
)
def test_a_backup_that_cannot_be_trusted_is_refused(db, members, reason, tmp_path):
    with ZipFile(tmp_path / "b.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    with pytest.raises(Refused, match=reason):
        backups.restore(tmp_path / "b.zip")


def test_a_backup_does_not_replace_some_other_file(db, tmp_path):
    (tmp_path / "titles.csv").write_text("mine")
    with pytest.raises(Refused, match="not an earlier backup"):
        backups.write(tmp_path / "titles.csv")


def test_a_database_from_a_newer_version_is_refused(db):
    MigrationRecorder(connection).record_applied("annotation", "0099_future")
    with pytest.raises(Refused, match="newer version"):
        databases.migrate()
