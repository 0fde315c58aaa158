import json
import random
import subprocess
import sys

import pytest

from annotation.spans import Span, Title, check_spans
from foundation.errors import Refused
from learning.errors import TooFewLabels
from learning.titles.analysis import evaluate
from learning.titles.model import TitleModel
from learning.titles.training import Training, train
from termbase.matcher import Matcher


@pytest.mark.parametrize("preset", ["paper", "fast"])
def test_a_saved_model_parses_new_titles_in_any_case(preset, make_titles, tmp_path):
    trained = train(make_titles(60), preset)
    trained.save(tmp_path / "model")
    model, test = TitleModel.load(tmp_path / "model"), make_titles(20, seed=1)
    assert model.passes_gate
    assert model.types == ["BN", "PC", "PF", "deal"]
    assert model.parse(test) == trained.parse(test)
    for change in (str, str.lower, str.upper):
        feed = [Title(change(title.text), spans=title.spans) for title in test]
        assert evaluate(model, feed).overall.f1 > 95


@pytest.mark.parametrize("preset", ["paper", "fast"])
def test_labels_of_some_types_do_not_teach_that_the_others_never_occur(preset, make_titles):
    brands_only = [t._replace(spans=t.spans[:1]) for t in make_titles(100, seed=2)]
    stated = [title._replace(covers=frozenset({"BN"})) for title in brands_only]
    full, test = make_titles(20), make_titles(20, seed=1)
    assert evaluate(train(full + stated, preset), test).by_type["PC"].recall > 90
    assert evaluate(train(full + brands_only, preset), test).by_type["PC"].recall < 50


def test_a_term_added_to_the_dictionary_counts_without_retraining(fast_model):
    def chance_of_category(matcher):
        [parse] = fast_model.parse([Title("Acme Red Zorblat")], matcher)
        return sum(s.confidence for s in parse.spans + parse.alternatives if s[:3] == (9, 16, "PC"))

    assert chance_of_category(Matcher([("zorblat", "PC")])) > chance_of_category(None) + 0.1


def test_any_text_gives_sound_spans_whatever_it_is_parsed_with(fast_model):
    dice = random.Random(0)
    pieces = ["Acme", "Mug", " ", " ", "İß", "👩‍👩‍👧", "漢字", "\n", "\x00", "1.5", "(", "\ud800"]
    titles = [Title("".join(dice.choices(pieces, k=dice.randrange(12)))) for _ in range(300)]
    titles.append(Title("Acme Red Mug " * 400))
    parses = fast_model.parse(titles)
    assert sum(len(parse.spans) for parse in parses) > 50
    for title, parse in zip(titles, parses, strict=True):
        spans = [Span(*span[:3]) for span in parse.spans]
        assert check_spans(title.text, spans, fast_model.types) == spans
        assert all(0 < s.confidence <= 1 and 0 <= s.votes <= 1 for s in parse.spans)
        assert 0 <= parse.uncertainty <= 1
    for title, parse in zip(titles[:20], parses, strict=False):
        assert fast_model.parse([title])[0].uncertainty == pytest.approx(parse.uncertainty)


def test_strange_titles_are_less_certain_than_familiar_ones(fast_model):
    titles = [Title("Acme Red Mug On Sale (7)"), Title("Quill Vole Zinc Hat Stand Oak")]
    familiar, strange = fast_model.parse(titles)
    assert familiar.uncertainty < strange.uncertainty
    assert {span.votes for span in familiar.spans} == {1}


def test_parts_trained_apart_make_the_same_model(fast_model, make_titles, tmp_path):
    titles, files = make_titles(60), [tmp_path / str(part) for part in range(5)]
    for part in (3, 1, 4, 0, 2):
        Training(titles, "fast").train_part(part, files[part])
    assert Training(titles, "fast").assemble(files).parse(titles) == fast_model.parse(titles)


def test_copies_of_a_title_cannot_flatter_the_score():
    dice, titles = random.Random(0), []
    for _ in range(30):
        text = "".join(dice.choices("bcdfghjklmnp", k=6))
        spans = (Span(0, 6, dice.choice("ABCD")),)
        titles += [Title(form, spans=spans) for form in (text, text.upper(), f"{text}!")]
    assert not train(titles, "fast").passes_gate


def test_too_few_labels_get_a_plain_message(make_titles):
    titles = make_titles(9) * 3 + [Title("unlabelled"), Title("nothing here", spans=())]
    with pytest.raises(TooFewLabels, match=r"at least 10 .* has 9"):
        train(titles, "fast")


def test_progress_rises_and_can_cancel(make_titles):
    shares = []

    def progress(done, stage):
        shares.append(done)
        if done > 0.5:
            raise Refused("Cancelled")

    with pytest.raises(Refused, match="Cancelled"):
        train(make_titles(12), "fast", progress=progress)
    assert shares == sorted(shares)


def test_the_fast_preset_never_imports_torch(fast_model, tmp_path):
    fast_model.save(tmp_path / "model")
    script = (
        "import sys, json, pathlib, learning.titles.training as t;"
        "t.TitleModel.load(pathlib.Path(sys.argv[1])).parse([t.Title('Acme Mug')]);"
        "print(json.dumps(list(sys.modules)))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"])
    assert not {"torch", "transformers"} & set(json.loads(output))
