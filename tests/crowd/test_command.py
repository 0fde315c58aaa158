import csv
import io

import pytest
from click.testing import CliRunner

from tagshelf.cli import main


@pytest.fixture
def aggregate(tmp_path):
    def run(text, *options):
        (tmp_path / "answers.csv").write_text(text)
        return CliRunner().invoke(
            main, ["crowd", "aggregate", str(tmp_path / "answers.csv"), *options]
        )

    return run


def table(*items):
    rows = (
        f"{n:03},w{w},{answer}" for n, item in enumerate(items) for w, answer in enumerate(item)
    )
    return "item,worker,answer\n" + "\n".join(rows)


def answers(result):
    assert result.exit_code == 0, result.output
    return [(row["item"], row["answer"]) for row in csv.DictReader(io.StringIO(result.stdout))]


@pytest.mark.parametrize("rule", ["paper", "model"])
@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (["110", "010"], ["1", "0"]),
        (["553", "121", "444"], ["5", "1", "4"]),
        ([["-1", "-1", "1"]], ["-1"]),
        ([["cat", "Cat", "dog"], ["NA", "NA", "cat"]], ["cat", "NA"]),
        (
            [["Definitely", "Likely", "Likely"], ["Unlikely", "Likely", "No", "No"]],
            ["Likely", "No"],
        ),
        ([["no", "no"]], ["no"]),
        ([["TRUE", "true", "False"], ["False", "False", "TRUE"]], ["TRUE", "False"]),
        ([["likely", "LIKELY", "no"], ["UNLIKELY", "no", "UNLIKELY"]], ["likely", "UNLIKELY"]),
        ([["yes"]] * 99 + [["no"]], ["yes"] * 99 + ["no"]),
        ([["yes", "yes"]] * 99 + [["no", "no"]], ["yes"] * 99 + ["no"]),
        ([["0", "1", "1.0"]], ["1"]),
        ([[f"a{n}", f"a{n}", f"b{n}"] for n in range(20)], [f"a{n}" for n in range(20)]),
    ],
)
def test_answers_come_out_in_the_inputs_own_values_and_order(aggregate, rule, items, expected):
    result = aggregate(table(*items), "--rule", rule)
    assert answers(result) == [(f"{n:03}", answer) for n, answer in enumerate(expected)]


def test_definitely_and_likely_are_on_one_side(aggregate):
    result = aggregate(table(["No", "Definitely", "Likely"]), "--rule", "paper")
    assert result.stdout.splitlines() == ["item,answer,confidence", "000,Definitely,0.6667"]


def test_a_second_answer_by_one_worker_and_an_empty_one_do_not_count(aggregate):
    text = "item,worker,answer\nx,a,1\nx,a,1\nx,a,1\nx,b,0\nx,c,0\nx,d,\n"
    assert answers(aggregate(text, "--rule", "paper")) == [("x", "0")]


def test_a_spreadsheets_dialect_gives_the_same_result(aggregate):
    text = table("110", "010")
    saved = "Crowd export\n\n" + text.replace("item,worker,answer", "Task,Worker,Label").replace(
        ",", ";"
    )
    assert aggregate(saved).stdout == aggregate(text).stdout


def test_the_workers_file_names_the_free_rider(aggregate, tmp_path):
    aggregate(table(*["1111", "0001"] * 20), "--workers", str(tmp_path / "workers.csv"))
    rows = list(csv.DictReader((tmp_path / "workers.csv").read_text().splitlines()))
    assert list(rows[0]) == ["worker", "answers", "quality", "blocked"]
    assert [(row["answers"], row["blocked"]) for row in rows] == [("40", "0")] * 3 + [("40", "1")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("item,worker,answer\n", "no answers"),
        ("item,answer\n1,1\n", "worker"),
        ("item,worker,answer\n1,,1\n", "line 2"),
    ],
)
def test_bad_input_gets_one_clear_sentence(aggregate, text, words):
    result = aggregate(text)
    assert result.exit_code == 1 and words in result.stderr and not result.stdout


def test_the_workers_file_never_overwrites_the_answers(aggregate, tmp_path):
    assert aggregate(table("11"), "--workers", str(tmp_path / "answers.csv")).exit_code == 1
    assert (tmp_path / "answers.csv").read_text() == table("11")
