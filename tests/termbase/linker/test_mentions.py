import pytest

from termbase.linker.lexicon import Lexicon, Sense
from termbase.linker.mentions import find_mentions

LEXICON = Lexicon(
    (key, Sense(*sense))
    for key, *sense in [
        ("ryobi", "BN", "HG"),
        ("table saw", "PC", "HG"),
        ("saw", "PC", "HG"),
        ("drill", "PC", "HG"),
        ("blender", "PC", "HG"),
        ("kettle", "PC", "HG"),
        ("cordless", "PF"),
        ("black", "PF"),
        ("128gb", "PF"),
        ("for", "FT"),
        ("apple", "BN", "CE"),
        ("apple", "PC", "FD"),
        ("macbook", "PL", "CE"),
        ("sharp", "BN", "CE"),
        ("weber", "BN", "HG"),
        ("joe", "BN"),
        ("trader joe's", "ME"),
    ]
)


def sure(text, industry="na"):
    mentions = find_mentions(text, LEXICON, industry)
    return [text[m.parts[0].start : m.parts[-1].end] for m in mentions if not m.doubt]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("The Ryobi table saw was able to", ["Ryobi table saw"]),
        ("A cordless Ryobi drill for black walls", ["cordless Ryobi drill"]),
        ("The Apple MacBook 128GB black", ["Apple MacBook 128GB"]),
        ("a blender, a kettle", ["blender", "kettle"]),
        ("Ryobi saw record sales", ["Ryobi"]),
        ("a sharp kettle", ["kettle"]),
        ("Ryobi's cordless drill, RYOBI’S fame", ["Ryobi's cordless drill", "RYOBI"]),
        ("At (Trader Joe’s), Apple's MacBook", ["Trader Joe’s", "Apple's MacBook"]),
        ("Ryobi\nblender\n\nkettle", ["Ryobi\nblender", "kettle"]),
    ],
)
def test_adjacent_terms_join_into_one_mention(text, mentions):
    assert sure(text) == mentions


@pytest.mark.parametrize(
    "text",
    [
        "the table saw many dinners",
        "She ate an apple.",
        "Apple pie is easy.",
        "You know the drill.",
        "Max Weber wrote it.",
        "Max Weber's essay on the apple's skin",
        "It is black and cordless.",
    ],
)
@pytest.mark.parametrize("industry", ["na", "HG"])
def test_ordinary_words_and_lone_features_are_no_mentions(text, industry):
    assert sure(text, industry) == []


def test_an_ambiguous_term_needs_a_neighbour_or_the_industry():
    assert sure("Where is the drill?") == []
    assert sure("Where is the drill?", "HG") == ["drill"]
    assert sure("Where is the drill?", "CE") == []
    assert sure("My Ryobi is fine, but where is the drill?") == ["Ryobi", "drill"]


def test_the_context_picks_among_a_texts_types():
    def sense(text, industry):
        (mention,) = find_mentions(text, LEXICON, industry)
        return mention.doubt, mention.parts[0].sense.type

    assert sense("Slice an apple.", "FD") == ("", "PC")
    assert sense("News from Apple.", "CE") == ("", "BN")


@pytest.mark.parametrize(
    "text", ["ryobi.com", "www.shop.com/ryobi", "me@ryobi", "ryobi_x", "anti-Ryobi", "#ryobi"]
)
def test_a_part_of_an_address_or_a_compound_is_not_a_whole_word(text):
    assert sure(text) == []
