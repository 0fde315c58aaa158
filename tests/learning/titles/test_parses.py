from learning.titles.parses import Parse, Prediction, choose, join, retype


def span(start, end, label, confidence, votes=1.0):
    return Prediction(start, end, label, confidence, votes)


def test_the_surest_of_overlapping_spans_is_shown():
    long, short, beside = span(0, 9, "BN", 0.4), span(0, 4, "BN", 0.55), span(4, 9, "PL", 0.5)
    assert choose([long, beside, short, span(10, 12, "PF", 0.1)]).spans == (short, beside)


def test_the_paper_goes_by_votes():
    voted, likely = span(0, 4, "BN", 0.3, votes=0.6), span(0, 4, "PL", 0.6, votes=0.4)
    assert choose([voted, likely], by_vote=True).spans == (voted,)


def test_a_sure_fresh_model_corrects_an_unsure_best_but_not_the_other_way():
    best = Parse((span(0, 4, "PF", 0.6), span(5, 8, "PC", 0.95), span(9, 12, "PF", 0.6)), 0.2)
    fresh = Parse((span(0, 4, "BN", 0.95), span(5, 8, "PF", 0.6)), 0.2)
    assert [s[:3] for s in join(best, fresh).spans] == [(0, 4, "BN"), (5, 8, "PC")]


def test_a_retyped_span_exchanges_types_with_its_runner_up():
    brand, other = span(0, 4, "BN", 0.6), span(5, 8, "BN", 0.9)
    parse = Parse((brand, other), 0.2, (span(0, 4, "PL", 0.2), span(5, 8, "PL", 0.05)))
    assert retype(parse, [brand], "PL") == Parse(
        (span(0, 4, "PL", 0.6), other), 0.2, (span(0, 4, "BN", 0.2), span(5, 8, "PL", 0.05))
    )
