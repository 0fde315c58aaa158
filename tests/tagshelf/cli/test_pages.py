import json

import pytest
from click.testing import CliRunner

from annotation import dom
from annotation.formats import webpt
from learning.errors import EncoderUnavailable
from learning.pages import embedding
from learning.pages.config import PRESETS
from tagshelf.cli import main
from tests.learning.pages.tiny import GEAR, list_html, list_pages, tiny_config


def run(*arguments):
    return CliRunner().invoke(main, ["pages", *map(str, arguments)])


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def listed(html):
    return [node.text for node in dom.parse(html.read_bytes()).nodes if node.text in GEAR]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSHELF_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A folder with `data`, a small WebPT, and `model`, which the command trained on split 0."""
    folder = tmp_path_factory.mktemp("pages")
    entries = [webpt.Entry(str(n), "", page) for n, page in enumerate(list_pages(16))]
    webpt.write_folder(entries, folder / "data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAGSHELF_HOME", str(folder))
        patch.setitem(PRESETS, "best", tiny_config(folder / "encoder"))
        result = run("train", folder / "data", "--split", 0, "--out", folder / "model")
    assert (result.exit_code, result.stdout) == (0, "")
    return folder


@pytest.fixture
def html(tmp_path):
    (tmp_path / "list.html").write_bytes(list_html(99))
    return tmp_path / "list.html"


@pytest.fixture
def no_encoder(monkeypatch):
    def fail(name, layers):
        raise EncoderUnavailable("The text encoder could not be downloaded.")

    monkeypatch.setattr(embedding, "load_encoder", fail)


def test_training_leaves_out_the_test_part_and_fills_the_cache(trained):
    seen = json.loads((trained / "model/manifest.json").read_text())["details"]["interests"]
    split = json.loads((trained / "data/split-0.json").read_text())
    assert seen == sorted(split["train"] + split["valid"])
    assert any((trained / "cache").iterdir())


def test_eval_scores_the_test_part(trained):
    result = run("eval", trained / "data", "--split", 0, "--model", trained / "model", "--json")
    [scores] = rows(result)
    assert scores["pages"] == 2
    assert min(scores["precision"], scores["recall"], scores["f1"]) > 80
    assert "flatters" not in result.stderr


def test_eval_says_when_the_model_has_seen_the_test_interests(trained):
    result = run("eval", trained / "data", "--split", 1, "--model", trained / "model")
    assert "F1" in result.stdout
    assert "flatters" in result.stderr


def test_extract_prints_the_positive_nodes_in_page_order(trained, html):
    found = rows(run("extract", html, "--interest", "camping", "--model", trained / "model"))
    assert [row["text"] for row in found] == listed(html)
    assert list(found[0]) == ["file", "node", "text", "confidence"]
    assert found[0]["file"] == str(html)


def test_extract_keeps_the_ids_of_a_node_file(trained, tmp_path):
    [page] = list_pages(1)
    nodes = [n._replace(id=7 * n.id, parent=n.parent and 7 * n.parent) for n in page.nodes]
    webpt.write_folder([webpt.Entry("a", "", page._replace(nodes=nodes, positives=None))], tmp_path)
    result = run("extract", tmp_path / "csv/a.csv", "--interest", "x", "--model", trained / "model")
    assert {row["node"] for row in rows(result)} == {7 * node for node in page.positives}


def test_a_bad_file_is_named_and_does_not_stop_the_others(trained, html, tmp_path):
    empty = tmp_path / "empty.html"
    empty.touch()
    result = run("extract", empty, html, "--interest", "camping", "--model", trained / "model")
    assert result.exit_code == 1
    assert "empty.html: The page has no text" in result.stderr
    assert [row["text"] for row in rows(result)] == listed(html)


def test_without_its_encoder_the_starter_gives_way_to_the_rules(html, no_encoder):
    result = run("extract", html, "--interest", "camping")
    assert result.exit_code == 0
    assert "Using the rules" in result.stderr
    assert [row["text"] for row in rows(result)] == listed(html)


def test_a_model_asked_for_by_name_is_never_replaced_by_the_rules(trained, html, no_encoder):
    result = run("extract", html, "--interest", "camping", "--model", trained / "model")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "could not be downloaded" in result.stderr
