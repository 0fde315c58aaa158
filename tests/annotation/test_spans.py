from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.spans import Span, check_spans, from_bio, to_bio, tokenize
from foundation.errors import Refused

seeded = settings(derandomize=True, database=None, deadline=None)
texts = st.text("aB1.,'- \r\né\u0301🔥\u200d机ก", max_size=30)


def test_a_span_may_end_where_the_text_does_and_no_later():
    assert check_spans("Mug", [Span(0, 3, "PC")], None) == [Span(0, 3, "PC")]
    with pytest.raises(Refused, match="does not fit"):
        check_spans("Mug", [Span(0, 4, "PC")], None)


def test_spans_may_touch_but_not_share_a_character():
    assert len(check_spans("500GB", [Span(3, 5, "PF"), Span(0, 3, "PI")], None)) == 2
    with pytest.raises(Refused, match="overlap"):
        check_spans("500GB", [Span(2, 5, "PF"), Span(0, 3, "PI")], None)


@seeded
@given(texts)
def test_tokens_hold_every_visible_character_once(text):
    tokens = tokenize(text)
    assert all(first[1] <= second[0] for first, second in pairwise(tokens))
    assert "".join("".join(text[start:end] for start, end in tokens).split()) == "".join(
        text.split()
    )


@seeded
@given(texts, st.data())
def test_any_spans_survive_the_way_through_tags(text, data):
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    drawn = [Span(a, b, data.draw(st.sampled_from(["BN", "PC", ""]))) for a, b in pairwise(edges)]
    spans = check_spans(text, [s for s in drawn if s.label and text[s.start : s.end].strip()], None)
    tokens = tokenize(text, spans)
    assert from_bio(tokens, to_bio(tokens, spans)) == spans
