from pathlib import Path

import pytest

import tagshelf
from annotation.codes import TERM_TYPES
from annotation.formats.titles import read_titles
from annotation.spans import Title
from learning.holdout import by_hash
from learning.titles.analysis import evaluate
from learning.titles.starter import load_starter, starter_has_seen
from learning.titles.training import train


@pytest.fixture(scope="module")
def sample():
    return list(read_titles(Path(tagshelf.__file__).parent / "sample" / "titles.jsonl"))


def test_the_starter_finds_all_eight_types_in_titles_that_it_never_saw(sample):
    report = evaluate(load_starter(), [title for title in sample if by_hash(title.text)])
    assert report.overall.f1 > 65
    assert all(report.by_type[kind.code].f1 > 35 for kind in TERM_TYPES)


def test_it_knows_which_titles_it_has_seen_in_any_case(sample):
    assert all(starter_has_seen(t.text.swapcase()) != by_hash(t.text) for t in sample[:100])


def test_a_few_labels_add_a_custom_type_and_keep_the_projects_others(make_titles):
    titles = [t._replace(covers=frozenset({"BN", "PF", "PC", "deal"})) for t in make_titles(20)]
    model = train(titles, "fast", starter=load_starter(), types=["BN", "PF", "PC", "FT", "deal"])
    assert model.types == ["BN", "FT", "PC", "PF", "deal"]
    assert evaluate(model, make_titles(10, seed=1)).by_type["deal"].recall > 90
    spans = model.parse([Title("Sony Headphones with Microphone")])[0].spans
    assert [span.label for span in spans[:3]] == ["BN", "PC", "FT"]
