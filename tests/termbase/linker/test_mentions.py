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
        ("A Ryobi HP-2 drill, from Ryobi Or Kettle", ["Ryobi HP-2 drill", "Ryobi", "Kettle"]),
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


SHOP = Lexicon(
    (key, Sense(*sense))
    for key, *sense in [
        *((key, "PC") for key in ("beanies", "skis", "snowboards", "snowboard boots", "tvs")),
        *((key, "PC") for key in ("glasses", "shorts", "jeans", "overalls", "bindings", "kids")),
        *((key, "PC") for key in ("jacket", "pocket knife", "wood", "van", "skateboard")),
        *((key, "BN") for key in ("burton", "timberland", "vans", "skechers")),
        ("airpods", "PL"),
        ("zips", "PF"),
    ]
)


def sure_in_shop(text, **rules):
    mentions = find_mentions(text, SHOP, **rules)
    return [text[m.parts[0].start : m.parts[-1].end] for m in mentions if not m.doubt]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("Pack a beanie.", ["beanie"]),
        ("A warm wool beanie keeps the wind out.", ["beanie"]),
        ("Bring your own snowboard, beanie and jackets.", ["snowboard", "beanie", "jackets"]),
        ("Tom's left ski came off.", ["ski"]),
        ("This snowboard flexes well.", ["snowboard"]),
        ("The best TV for films", ["TV"]),
        ("I ride a Burton snowboard", ["Burton snowboard"]),
        ("My snowboard boot is wet.", ["snowboard boot"]),
        ("Jackets and pocket knives sell well.", ["Jackets", "pocket knives"]),
    ],
)
def test_a_category_is_a_mention_in_either_number(text, mentions):
    assert sure_in_shop(text) == mentions


@pytest.mark.parametrize(
    "text",
    [
        "Look at the sky, and at the skies.",
        "Buy a glass, or a short.",
        "We bought it for Jean, a kid, in the woods.",
        "It is cheap overall.",
        "They signed a binding contract.",
        "We ski in March, and learn to snowboard.",
        "The teenagers snowboard in winter.",
        "She skis, and Tom skateboards every day.",
        "Book a ski pass at the ski resort, by the ski slopes.",
        "His Timberlands, a Skecher, an AirPod and a zip",
    ],
)
def test_the_other_number_is_no_mention_where_it_means_something_else(text):
    assert sure_in_shop(text) == []


def test_a_name_keeps_its_meaning_beside_a_category_in_the_other_number():
    (mention,) = find_mentions("I bought Vans.", SHOP)
    assert mention.parts[0].sense.type == "BN"


def test_blocking_a_category_blocks_both_numbers():
    assert sure_in_shop("a beanie, two beanies", blocked=frozenset({"beanies"})) == []
    assert sure_in_shop("a ski, two skis", blocked=frozenset({"ski"})) == ["skis"]
