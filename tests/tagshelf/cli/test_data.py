import json
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from annotation.models import ImportRun, Project
from tagshelf.cli import main
from tests.annotation.imports.files import PAGE


@pytest.fixture
def tagshelf(transactional_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, words)


def test_import_creates_the_project_and_export_gives_every_item(tagshelf, tmp_path):
    (tmp_path / "a.csv").write_text("title,clicks\nCafé Mug,2\nPan,\x1b[2Jx\n", encoding="utf-8")
    result = tagshelf("import", "a.csv", "--project", "Shop", "--industry", "HG")
    assert (result.exit_code, result.stdout) == (0, "1 added, 0 already there, 1 refused.\n")
    assert "a.csv, line 3: “\\x1b[2Jx” is not a whole number" in result.stderr
    row = json.loads(tagshelf("export", "--project", "shop").stdout)
    assert row == {"text": "Café Mug", "industry": "HG", "spans": None, "quantity": 2}
    tagshelf("export", "--project", "shop", "--format", "xlsx", "--out", "out.xlsx")
    assert "1 already there" in tagshelf("import", "out.xlsx", "--project", "Shop").stdout


def test_import_takes_an_encoding_for_titles_only(tagshelf, tmp_path):
    (tmp_path / "a.csv").write_text("Товар;Цена\nЧехол;3\n", encoding="cp1251")
    (tmp_path / "a.html").write_bytes(PAGE)
    command = ("import", "a.csv", "--project", "Shop", "--column", "title=Товар")
    assert "another text encoding (--encoding NAME)" in tagshelf(*command).stderr
    tagshelf(*command, "--encoding", "cp1251")
    assert json.loads(tagshelf("export", "--project", "Shop").stdout)["text"] == "Чехол"
    refused = tagshelf("import", "a.html", "--project", "Lists", "--encoding", "cp1251")
    assert (refused.exit_code, Project.objects.count()) == (1, 1)
    assert "is for files of titles" in refused.stderr


def test_the_files_decide_the_kind_of_a_new_project(tagshelf, tmp_path):
    (tmp_path / "a.html").write_bytes(PAGE)
    tagshelf("import", "a.html", "--project", "Lists", "--interest", "camping")
    assert Project.objects.get().kind == "pages"
    row = json.loads(tagshelf("export", "--project", "Lists").stdout)
    assert "Tent" in [node["text"] for node in row["nodes"]]


def test_an_unclear_file_fails_with_the_way_out_and_leaves_no_project(tagshelf, tmp_path):
    (tmp_path / "a.csv").write_text("ware,preis\nMug,3\n")
    result = tagshelf("import", "a.csv", "--project", "Shop")
    assert (result.exit_code, Project.objects.count()) == (1, 0)
    assert "“ware”, “preis”" in result.stderr
    assert "--column" in result.stderr
    assert tagshelf("import", "a.csv", "--project", "Shop", "--column", "title=ware").exit_code == 0


def test_an_import_that_is_killed_is_never_exported_in_half(tagshelf, tmp_path, process_env):
    (tmp_path / "a.txt").write_text("\n".join(f"Mug {number}" for number in range(20_000)))
    command = [sys.executable, "-m", "tagshelf", "import", "a.txt", "--project", "Shop"]
    with subprocess.Popen(command, env=process_env) as process:
        while process.poll() is None and not ImportRun.objects.filter(counts__added__gt=0).exists():
            time.sleep(0.01)
        process.kill()
    assert ImportRun.objects.get().state == "adding"
    rows = tagshelf("export", "--project", "Shop").stdout.splitlines()
    assert (ImportRun.objects.get().state, len(rows)) in [("done", 20_000), ("failed", 0)]


def test_pages_without_an_interest_are_imported_with_a_warning(tagshelf, tmp_path):
    (tmp_path / "a.html").write_bytes(PAGE)
    command = ("import", "a.html", "--project", "Lists")
    assert "filed under its own title" in tagshelf(*command).stderr
    assert "filed under its own title" not in tagshelf(*command, "--interest", "camping").stderr
