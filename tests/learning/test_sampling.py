from learning.sampling import Candidate, disagreement, rank


def distinct(count, industry="HG", doubt=0.5):
    return [Candidate(f"{industry}{n}", f"{industry}{n}", industry, doubt) for n in range(count)]


def keys(candidates, limit, **options):
    return [pick.key for pick in rank(candidates, limit, random_share=0, **options)]


def test_doubt_and_clicks_both_move_a_title_up():
    candidates = [
        Candidate("sure", "a", "HG", 0.05, quantity=100),
        Candidate("unsure", "b", "HG", 0.5),
        Candidate("unsure and popular", "c", "HG", 0.5, quantity=100),
        Candidate("rejected by the crowd", "d", "HG", disagreement(0.05, crowd=True), quantity=100),
    ]
    assert keys(candidates, 9) == ["rejected by the crowd", "unsure and popular", "unsure", "sure"]


def test_fifty_variants_do_not_fill_a_batch():
    variants = [Candidate(n, f"Acme Trail Shoe Mens colour{n}", "HG", 0.7) for n in range(50)]
    assert sum(isinstance(key, int) for key in keys(variants + distinct(50), 20)) == 1
    labelled = ["acme trail shoe mens red"]
    assert not any(isinstance(k, int) for k in keys(variants + distinct(50), 20, labelled=labelled))


def test_variants_give_way_even_to_titles_that_the_model_is_sure_of():
    variants = [Candidate(n, f"Acme Oxford Shirt Slim {n} {n}x", "HG", 0.6) for n in range(50)]
    assert sum(isinstance(key, int) for key in keys(variants + distinct(10, doubt=0.1), 10)) <= 2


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
