import random

import numpy as np

from annotation.spans import Span, Title, from_bio
from learning.scoring import Counts
from learning.titles import chain, melli, routing, tags
from learning.titles.features import describe
from learning.titles.folds import types_in
from learning.titles.model import ALL, TitleModel
from learning.titles.training import train
from termbase.matcher import Matcher


def test_copied_weights_tag_as_crfsuite_does(make_titles):
    titles = make_titles(30) + make_titles(30, order=("PC", "PF", "PF", "BN"), seed=3)
    types, trained = types_in(titles), melli.train_crfsuite(titles)
    batch = describe(make_titles(40, order=("PF", "BN", "deal", "PC"), seed=1))
    crfs = melli.read_weights(trained, types)
    path = chain.viterbi(crfs.emissions(batch.keys()), crfs.transitions, batch.layout)[:, 0]
    ours = np.split(np.array(tags.names(types))[path], batch.layout.starts[1:])
    theirs = trained.predict(melli.attributes(batch))
    for tokens, own, other in zip(batch.tokens, ours, theirs, strict=True):
        assert from_bio(tokens, list(own)) == from_bio(tokens, list(other))


def test_an_industry_gets_its_own_model_only_where_that_wins(tmp_path):
    dice, titles = random.Random(0), []
    words = ["ant", "bee", "cat", "dog", "elk", "fox", "gnu", "hen"]
    # The same words mean opposite things in the two industries, which no one CRF can learn.
    for industry, count, labels in (("CE", 150, "AB"), ("BK", 40, "BA")):
        for number in range(count):
            word = dice.randrange(len(words))
            spans = (Span(0, 3, labels[word % 2]),)
            titles.append(Title(f"{words[word]} {industry.count('B')}{number}", industry, spans))
    train(titles, "paper").save(tmp_path / "model")
    model = TitleModel.load(tmp_path / "model")
    assert model.routes["BK"] == ("BK",)
    parses = model.parse([Title("ant 17", "BK"), Title("ant 07", "CE")])
    assert [parse.spans[0].label for parse in parses] == ["B", "A"]


def test_a_gain_that_could_be_chance_changes_no_route():
    right, wrong = Counts(tp=1), Counts(fp=1, fn=1)
    counts = {ALL: [right] * 20 + [wrong] * 20, ("BK",): [wrong] * 19 + [right] * 21}
    assert routing.pick(counts) == ALL


def test_the_dictionary_baseline_places_brands_first():
    matcher = Matcher([("apple pie", "PC"), ("apple", "BN"), ("dish", "PC"), ("pie dish", "PC")])
    assert melli.dictionary_baseline("Apple pie dish", matcher) == [(0, 5, "BN"), (6, 14, "PC")]
