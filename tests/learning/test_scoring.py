import pytest

from annotation.spans import Span, Title
from learning.scoring import Counts, calibration_error, confusions, score_spans

MUG = Title("Acme red mug", "HG", (Span(0, 4, "BN"), Span(5, 8, "PF"), Span(9, 12, "PC")))
HAT = Title("Hat for Bo", "FS", (Span(0, 3, "PC"),))


def test_counts_are_summed_before_they_are_divided():
    report = score_spans(
        [MUG, HAT, Title("unlabelled")], [MUG.spans, [(0, 3, "BN")], [(0, 2, "BN")]]
    )
    assert (report.items, report.overall, report.overall.f1) == (2, Counts(3, 1, 1), 75)
    assert report.by_type["BN"] == Counts(tp=1, fp=1)
    assert report.as_dict()["by_industry"]["FS"]["f1"] == 0


def test_a_type_that_nobody_looked_for_is_wrong_only_on_a_labelled_span():
    hat = HAT._replace(covers=frozenset({"PC"}))
    assert score_spans([hat], [[(0, 3, "BN"), (4, 7, "FT")]]).overall == Counts(fp=1, fn=1)


def test_confusions_tell_wrong_types_from_wrong_edges_misses_and_inventions():
    found = confusions([MUG, HAT], [[(0, 4, "PL"), (5, 7, "PF")], [(0, 3, "PC"), (4, 7, "FT")]])
    pairs = {(confusion.gold, confusion.predicted) for confusion in found}
    assert pairs == {("BN", "PL"), ("PF", "PF"), ("PC", None), (None, "FT")}


def test_calibration_error_weighs_each_bin_by_its_size():
    outcomes = [(0.9, True)] * 9 + [(0.9, False)] + [(0.5, False)] * 10
    assert calibration_error(outcomes) == pytest.approx(0.25)
