from random import Random
from statistics import mean, median

import numpy as np
import pytest

from benchmarks import crowd as benchmark
from crowd.quality import asking, rules
from crowd.quality.asking import Standing
from crowd.quality.levels import CLASS_OF_LEVEL, NO, YES, Level
from crowd.quality.simulation import CAREFUL, Profile
from crowd.quality.votes import Vote, Votes


def crowd_of(profiles, items, seed=0, share_right=0.6):
    rng = Random(seed)
    truth = [rng.random() < share_right for _ in range(items)]
    votes = [
        Vote(item, worker, profiles[worker].answer(right, rng), profiles[worker].seconds)
        for item, right in enumerate(truth)
        for worker in rng.sample(range(len(profiles)), 3)
    ]
    return Votes.of(votes, CLASS_OF_LEVEL), np.array(truth)


def accuracy(votes, truth, rule):
    return (rules.aggregate(votes, rule).beliefs.best == truth).mean()


def blocked(votes, rule="model"):
    return {
        name for name, worker in rules.aggregate(votes, rule).workers.items() if worker.evidence
    }


def test_the_paper_accepts_on_two_of_three_and_counts_maybe_as_no():
    rows = [[0, 1, 4], [0, 2, 2], [0, 4]]
    votes = [
        Vote(item, who, level) for item, row in enumerate(rows) for who, level in enumerate(row)
    ]
    best, confidence = rules.aggregate(Votes.of(votes, CLASS_OF_LEVEL), "paper").beliefs
    assert best.tolist() == [YES, NO, NO]
    assert confidence.tolist() == pytest.approx([2 / 3, 2 / 3, 1 / 2])


@pytest.mark.parametrize(("answers", "dissents", "caught"), [(30, 30, 0), (31, 16, 1), (32, 16, 0)])
def test_the_paper_blocks_on_over_thirty_answers_and_over_half_dissents(answers, dissents, caught):
    votes = [
        Vote(item, who, int(who == 2 and item < dissents))
        for item in range(answers)
        for who in range(3)
    ]
    assert blocked(Votes.of(votes, range(2)), "paper") == ({2} if caught else set())


def test_the_model_beats_the_majority_when_workers_differ():
    votes, truth = crowd_of([CAREFUL] * 3 + [Profile(0.6, 0.5), Profile(0.95, 0.1)] * 2, 600)
    assert accuracy(votes, truth, "model") > accuracy(votes, truth, "paper") + 0.03


@pytest.mark.parametrize("workers", [3, 8, 60])
def test_the_model_does_no_harm_on_small_batches_of_like_workers(workers):
    sets = [crowd_of([Profile(0.8, 0.8)] * workers, 50, seed) for seed in range(20)]
    assert mean(accuracy(*each, "model") - accuracy(*each, "paper") for each in sets) > -0.005


@pytest.mark.parametrize("seed", range(8))
def test_the_model_keeps_to_the_majority_when_workers_are_equally_good(seed):
    assert benchmark.synthetic_gain("equal workers", seed, 1000) > -2


def test_with_one_answer_an_item_even_a_rare_answer_stands():
    rng = Random(0)
    votes = [Vote(item, rng.randrange(40), int(rng.random() < 0.03)) for item in range(1500)]
    best = rules.aggregate(Votes.of(votes, range(2)), "model").beliefs.best
    assert best.tolist() == [vote.value for vote in votes]


def test_firm_answers_weigh_more_than_hedged_ones():
    rows = [[Level.DEFINITELY, Level.UNLIKELY], [Level.LIKELY, Level.NO]]
    votes = [
        Vote(item, (item, n), level) for item, row in enumerate(rows) for n, level in enumerate(row)
    ]
    assert rules.aggregate(Votes.of(votes, CLASS_OF_LEVEL), "model").beliefs.best.tolist() == [
        YES,
        NO,
    ]


def test_gold_questions_tell_which_of_two_workers_to_believe():
    votes = [
        Vote(n, who, n % 2 if who == "good" else 1) for n in range(40) for who in ("good", "yes")
    ]
    votes += [Vote("new", "good", 0), Vote("new", "yes", 1)]
    gold = {n: n % 2 for n in range(40)}
    result = rules.aggregate(Votes.of(votes, range(2), gold), "model")
    assert result.beliefs.best[-1] == 0
    assert result.workers["yes"].evidence and result.workers["good"].quality > 0.85


def test_an_answer_that_does_not_count_sways_nothing():
    votes = Votes.of([Vote(0, "a", 0), Vote(0, "b", 1), Vote(0, "c", 1)], range(2)).without("bc")
    for rule in ("paper", "model"):
        assert rules.aggregate(votes, rule).beliefs.best.tolist() == [0]


@pytest.mark.parametrize("cheat", benchmark.CHEATS)
def test_each_kind_of_cheat_is_caught_and_nobody_else(cheat):
    made, wronged = benchmark.simulate_cheat(cheat, "model", seed=1)
    assert made is not None and not wronged


def test_haste_is_caught_sooner_but_a_quick_and_careful_worker_stays():
    assert (
        median(benchmark.simulate_cheat("too fast to read", "model", n)[0] for n in range(5)) <= 30
    )
    assert not blocked(crowd_of([CAREFUL._replace(seconds=0.5)] * 4, 200)[0])


def test_two_good_workers_beside_a_guesser_are_not_taken_for_a_pair_who_collude():
    votes, _ = crowd_of([Profile(0.98, 0.98)] * 2 + [Profile(0.5, 0.5)], 200)
    assert blocked(votes) == {2}


def test_saying_yes_to_everything_is_no_fault_when_everything_is_right():
    assert not blocked(crowd_of([Profile(0.98, 0.9)] * 4, 200, share_right=1)[0])


@pytest.mark.parametrize("seed", range(25))
def test_any_answers_give_a_class_and_a_probability(seed):
    rng = Random(seed)
    classes = rng.choice([1, 2, 3, 7, 40])
    pairs = {(rng.randrange(12), rng.randrange(5)) for _ in range(rng.randint(1, 50))}
    votes = Votes.of(
        [Vote(*pair, rng.randrange(classes)) for pair in sorted(pairs)], range(classes)
    )
    for rule in ("paper", "model"):
        (best, confidence), workers = rules.aggregate(votes, rule)
        assert ((best >= 0) & (best < classes) & (confidence > 0) & (confidence <= 1)).all()
        assert all(0 <= worker.quality <= 1 for worker in workers.values())


def test_further_answers_go_to_the_most_doubtful_and_stop_at_the_allowance():
    standings = [Standing(2, 2, 0.5 + n / 1000) for n in range(200)]
    assert asking.ask_again(standings, 3) == list(range(20))
    while again := asking.ask_again(standings, 3):
        for position in again:
            standings[position] = Standing(3, 3, 0.5)
    assert mean(standing.answers for standing in standings) == 2.4


def test_a_sure_or_unfinished_question_gets_no_further_answer():
    assert (
        asking.ask_again([Standing(2, 2, 0.99), Standing(1, 2, 0.5), Standing(2, 3, 0.5)], 5) == []
    )


@pytest.mark.parametrize("name", ["jn-product", "ZenCrowd_us"])
def test_the_model_reaches_72_f1_on_the_public_matching_sets(shared, name):
    data = benchmark.load(shared / "data" / "crowd" / name)
    assert benchmark.f1(benchmark.decide(data.rows, "model"), data.truth) >= 72
