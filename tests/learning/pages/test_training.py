import json
import random

import pytest

from annotation.trees import Node, Page
from foundation.errors import Refused
from learning.errors import TooFewLabels
from learning.pages import baselines
from learning.pages.model import WEIGHTS, PageModel
from learning.pages.predictions import score, vote
from learning.pages.training import hold_out, train
from tests.learning.pages.tiny import list_pages, random_tree, tiny_config

UNSEEN = list_pages(4, first=100)


def f1(model, pages):
    return score(pages, (prediction.positives for prediction in model.predict(pages))).f1


def test_a_model_finds_the_list_on_pages_that_it_has_not_seen(model):
    assert len(model.snapshots) == 5
    assert f1(model, UNSEEN) > 90


def test_the_papers_recipe_keeps_five_epochs_of_one_run(tmp_path):
    config = tiny_config(tmp_path, "paper", epochs=12)
    model = train(list_pages(12), list_pages(2, first=50), config=config)
    assert len({s.classifier[0].weight.sum().item() for s in model.snapshots}) == 5
    assert f1(model, UNSEEN) > 90


def test_a_saved_model_predicts_the_same(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = PageModel.load(tmp_path / "model")
    assert (loaded.config, loaded.interests) == (model.config, model.interests)
    assert loaded.predict(UNSEEN) == model.predict(UNSEEN)


def test_a_truncated_model_is_refused(model, tmp_path):
    model.save(tmp_path)
    (tmp_path / WEIGHTS).write_bytes((tmp_path / WEIGHTS).read_bytes()[:-100])
    with pytest.raises(Refused, match="damaged"):
        PageModel.load(tmp_path)


def test_settings_that_do_not_fit_the_weights_are_refused(model, tmp_path):
    model.save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    manifest["details"]["config"]["layers"] = 3
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(Refused, match="do not fit"):
        PageModel.load(tmp_path)


def test_every_node_with_text_in_a_large_tree_gets_one_answer(model):
    nodes = random_tree(random.Random(0), 1200)
    [prediction] = model.predict([Page(nodes, "camping")])
    assert list(prediction.probabilities) == [node.id for node in nodes if node.text]
    assert set(prediction.votes.values()) <= {0, 0.2, 0.4, 0.6, 0.8, 1}


def test_nothing_under_a_heading_that_forbids_it_is_positive(model):
    page = UNSEEN[0]
    nodes = [n._replace(text="Do not bring") if n.tag == "h2" else n for n in page.nodes]
    allowed, forbidden = model.predict([page, page._replace(nodes=nodes)])
    assert allowed.positives
    assert not forbidden.positives


def test_no_page_and_a_page_without_text_get_no_labels(model):
    assert model.predict([]) == []
    [prediction] = model.predict([Page([Node(0, None, "ROOT", "")], "")])
    assert (prediction.positives, prediction.doubt) == (frozenset(), 0)


def test_fine_tuning_moves_towards_new_labels_and_leaves_its_start_alone(model):
    page = UNSEEN[0]
    [before] = model.predict([page])
    tuned = train([page._replace(positives=frozenset())], start=model)
    [after] = tuned.predict([page])
    assert all(after.probabilities[node] < before.probabilities[node] for node in page.positives)
    assert model.predict([page]) == [before]
    assert set(tuned.interests) == {*model.interests, page.interest}


def test_too_few_pages_get_a_plain_message(config):
    unlabelled = [page._replace(positives=None) for page in list_pages(20)]
    with pytest.raises(TooFewLabels, match="Label 7 more"):
        train(list_pages(3) + unlabelled, config=config)
    with pytest.raises(TooFewLabels, match="nothing to learn"):
        train([page._replace(positives=frozenset()) for page in unlabelled], config=config)


def test_raising_from_the_progress_callback_cancels_training(config):
    steps = []

    def cancel(done, stage):
        if stage == "Training":
            steps.append(done)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(list_pages(12), config=config, progress=cancel)
    assert steps == [pytest.approx(1 / (5 * 6 * 3))]


def test_validation_takes_whole_interests_or_else_single_pages():
    kept, held = hold_out(list_pages(20), seed=0)
    assert len(held) == 4
    assert not {page.interest for page in kept} & {page.interest for page in held}
    kept, held = hold_out([page._replace(interest="one") for page in list_pages(10)], seed=0)
    assert (len(kept), len(held)) == (8, 2)


def test_the_vote_goes_by_majority_unless_there_is_a_threshold():
    page = Page([Node(0, None, "ROOT", "")], "camping")
    opinions = {1: [0.9] * 5, 2: [0.6, 0.6, 0.6, 0, 0], 3: [1, 1, 0.4, 0.4, 0.4], 4: [0.1] * 5}
    prediction = vote(page, opinions, None)
    assert prediction.positives == {1, 2}
    assert prediction.votes == {1: 1, 2: 0.6, 3: 0.4, 4: 0}
    assert (prediction.disagreement, prediction.rule_disagreement) == (2 / 3, 1)
    assert vote(page, opinions, 0.5).positives == {1, 3}


def test_the_similarity_baseline_picks_the_node_that_names_the_interest(config):
    nodes = [Node(0, None, "ROOT", ""), Node(1, 0, "li", "tent"), Node(2, 0, "li", "blog")]
    known, new = Page(nodes, "tent", frozenset({1})), Page(nodes, "blog")
    assert baselines.similarity([known], [new], config, None) == [{2}]
