from random import Random
from string import ascii_lowercase

from learning import sampling
from learning.sampling import Candidate, disagreement, rank


def distinct(count, industry="HG", doubt=0.5):
    return [
        Candidate(
            f"{industry}{n}",
            " ".join(word(f"{industry}{n}-{w}") for w in range(5)),
            industry,
            doubt,
        )
        for n in range(count)
    ]


def word(seed):
    return "".join(Random(seed).choices(ascii_lowercase, k=8))


def keys(candidates, limit, **options):
    return [pick.key for pick in rank(candidates, limit, random_share=0, **options)]


def test_doubt_and_clicks_both_move_a_title_up():
    candidates = [
        Candidate("sure", "a", "HG", 0.05, quantity=100),
        Candidate("unsure", "b", "HG", 0.5),
        Candidate("unsure and popular", "c", "HG", 0.5, quantity=100),
        Candidate("often corrected", "d", "HG", disagreement(0.5, 0.5), quantity=100),
    ]
    assert keys(candidates, 9) == ["often corrected", "unsure and popular", "unsure", "sure"]


def test_fifty_variants_do_not_fill_a_batch():
    variants = [Candidate(n, f"Acme Trail Shoe Mens {word(n)}", "HG", 0.7) for n in range(50)]
    assert sum(isinstance(key, int) for key in keys(variants + distinct(50), 20)) == 1
    labelled = ["acme trail shoe mens red"]
    assert not any(isinstance(k, int) for k in keys(variants + distinct(50), 20, labelled=labelled))


def test_variants_give_way_even_to_titles_that_the_model_is_sure_of():
    variants = [Candidate(n, f"Acme Oxford Shirt Slim {n} {n}x", "HG", 0.6) for n in range(50)]
    assert sum(isinstance(key, int) for key in keys(variants + distinct(10, doubt=0.1), 10)) <= 2


def test_doubted_wording_that_other_titles_share_comes_before_an_oddity():
    odd, *others = distinct(8)
    sharing = [item._replace(text=f"Zorvik {item.text[9:]}") for item in others]
    order = keys([item._replace(guesses=[(0, 6, 0.5)]) for item in (odd, *sharing)], 8)
    assert 1 <= order.index(odd.key) <= 5  # a few labels teach the shared word


def test_shared_wording_counts_where_the_model_doubts_it():
    items = distinct(10)
    texts = ["Zorvik", "Pendel"] * 5
    items = [i._replace(text=f"{w} {i.text}") for i, w in zip(items, texts, strict=True)]
    for doubted in ("Zorvik", "Pendel"):
        guessed = [i._replace(guesses=[(0, 6, 0.5 if doubted in i.text else 0.99)]) for i in items]
        (first,) = keys(guessed, 1)
        assert texts[int(first[2:])] == doubted


def test_only_a_shortlist_gets_a_closer_look_and_it_favours_doubt(monkeypatch):
    monkeypatch.setattr(sampling, "SHORTLIST", 30)
    pool = distinct(1000, doubt=0.02) + [i._replace(industry="HG") for i in distinct(20, "X", 0.9)]
    asked = []
    rank(
        pool + distinct(3, "BK", 0.02),
        10,
        look=lambda shortlist: asked.extend(item.key for item in shortlist) or shortlist,
        random_share=0,
    )
    assert len(asked) == 30
    assert sum(key.startswith("X") for key in asked) >= 15
    assert sum(key.startswith("BK") for key in asked) == 3


def test_items_without_words_go_by_doubt_alone():
    pages = [Candidate(n, "", "camping", n / 10) for n in range(10)]
    assert keys(pages, 10) == list(range(9, -1, -1))


def test_a_small_industry_gets_its_turn():
    picked = keys(distinct(500) + distinct(20, "BK", doubt=0.47), 30)
    assert 3 <= sum(key.startswith("BK") for key in picked) <= 15


def test_the_random_share_ignores_the_model_and_is_spread_through_the_batch():
    pool = distinct(300)
    doubted = [item._replace(disagreement=n / 300) for n, item in enumerate(pool)]
    picks = rank(iter(pool), 100)
    assert len({pick.key for pick in picks}) == 100
    assert [sum(p.random for p in picks[at : at + 20]) for at in range(0, 100, 20)] == [2] * 5
    assert [p for p in picks if p.random] == [p for p in rank(doubted, 100) if p.random]


def test_nothing_to_rank_gives_nothing():
    assert rank([], 10) == rank(distinct(3), 0) == []
