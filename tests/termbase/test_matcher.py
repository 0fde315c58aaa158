import random

from annotation.spans import tokenize
from termbase.matcher import Matcher, fold, split


def found(terms, text):
    return [(text[m.start : m.end], m.types) for m in Matcher(terms).find(text)]


def test_case_and_spacing_make_no_difference():
    assert found([("Table Saw", "PC")], "a TABLE\n  saw.") == [("TABLE\n  saw", ("PC",))]
    assert fold("Men’s STRASSE") == fold("men's  straße")
    assert fold("cafe\u0301") == fold("Café")


def test_only_whole_words_match():
    assert found([("apple", "BN"), ("5l", "PF")], "pineapple apples 1.5L") == []


def test_the_longest_term_wins_and_find_all_gives_the_rest():
    terms = [("table", "PC"), ("table saw", "PC"), ("saw blade", "PC"), ("blade", "PC")]
    assert [text for text, _ in found(terms, "table saw blade")] == ["table saw", "blade"]
    assert len(Matcher(terms).find_all("table saw blade")) == 4


def test_one_text_may_have_several_types():
    matcher = Matcher([("Apple", "BN"), ("apple", "PC"), ("APPLE", "BN")])
    assert matcher.types_of("aPPle") == ("BN", "PC")
    assert list(Matcher(matcher, folded=True)) == [("apple", "BN"), ("apple", "PC")]


def test_offsets_count_code_points_even_where_folding_changes_the_length():
    assert found([("tent", "PC"), ("帐篷", "PC")], "😀 İß ﬁ tent 户外帐篷") == [
        ("tent", ("PC",)),
        ("帐篷", ("PC",)),
    ]


def test_the_quick_tokens_are_the_editors_tokens():
    rng = random.Random(0)
    rare = [chr(code) for code in (*range(0x250), *range(0x2010, 0x2028))]
    for _ in range(3000):
        text = "".join(rng.choices([*"ab12 .,'’-_", *rng.sample(rare, 4)], k=rng.randrange(12)))
        words, edges = split(text)
        assert edges == [edge for token in tokenize(text) for edge in token], ascii(text)
        assert 2 * len(words) == len(edges)
