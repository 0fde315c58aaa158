import json

import pytest
from click.testing import CliRunner

from tagshelf.cli import main


def tagshelf(*arguments):
    return CliRunner().invoke(main, ["titles", *map(str, arguments)])


def write_labels(path, labels):
    places = {"BN": (0, 4), "PC": (5, 8)}
    spans = [{"start": places[name][0], "end": places[name][1], "label": name} for name in labels]
    rows = [
        {"text": f"Acme Mug {path.stem}{n}", "industry": "HG", "spans": spans} for n in range(15)
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """From two files, each of which labels one type."""
    folder = tmp_path_factory.mktemp("titles")
    files = [write_labels(folder / f"{name}.jsonl", [name]) for name in ("BN", "PC")]
    result = tagshelf("train", *files, "--out", folder / "model", "--preset", "fast")
    assert (result.exit_code, result.stdout) == (0, "")
    return folder / "model"


def test_parse_gives_a_row_for_each_title_in_order_with_duplicates(model, tmp_path):
    texts = ["Acme Mug 1", "café 漢字", "Acme Mug 1"]
    (tmp_path / "titles.txt").write_text("\n".join(texts), encoding="utf-8")
    result = tagshelf("parse", tmp_path / "titles.txt", "--model", model)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["text"] for row in rows] == texts
    spans = rows[2]["spans"]
    assert [(s["start"], s["end"], s["label"]) for s in spans] == [(0, 4, "BN"), (5, 8, "PC")]
    assert all(0.5 < span["confidence"] <= 1 for span in spans)


def test_parse_needs_no_model_of_ones_own(tmp_path):
    (tmp_path / "titles.txt").write_text("Makita Cordless Drill\n")
    first = json.loads(tagshelf("parse", tmp_path / "titles.txt").stdout)["spans"][0]
    assert (first["end"], first["label"]) == (6, "BN")


def test_eval_scores_overall_by_type_and_by_industry(model, tmp_path):
    file = write_labels(tmp_path / "test.jsonl", ["BN", "PC"])
    scores = json.loads(tagshelf("eval", file, "--model", model, "--json").stdout)
    assert scores["by_type"]["BN"]["recall"] == 100
    assert scores["by_industry"]["HG"]["f1"] == scores["f1"]
    assert "industry HG" in tagshelf("eval", file, "--model", model).stdout


def test_eval_says_when_the_model_trained_on_the_titles(model):
    result = tagshelf("eval", model.parent / "BN.jsonl", "--model", model)
    assert "trained on 15 of these" in result.stderr


def test_failures_are_one_sentence(model, tmp_path):
    plain = tmp_path / "plain.txt"
    plain.write_text("Acme Mug\n")
    for arguments, message in [
        (("train", plain, "--out", tmp_path / "new"), "has no labelled titles"),
        (("train", model.parent / "BN.jsonl", "--out", tmp_path), "not a tagshelf model"),
        (("parse", plain, "--model", tmp_path / "missing"), "not a tagshelf model"),
    ]:
        result = tagshelf(*arguments)
        assert result.exit_code == 1
        assert message in result.stderr
