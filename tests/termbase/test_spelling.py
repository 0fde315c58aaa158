import pytest

from termbase.english import words
from termbase.matcher import fold
from termbase.spelling import number_forms, other_number, variant_key


def keys(texts):
    return {variant_key(fold(text)) for text in texts}


@pytest.mark.parametrize(
    "texts",
    [
        ("t-shirt", "T shirt", "t-shirts", "tshirt"),
        ("battery", "batteries"),
        ("hoodie", "hoodies"),
        ("chef's knife", "chefs knives"),
        ("ice axe", "ice axes"),
        ("glove", "gloves"),
        ("lens", "lenses"),
        ("Nescafé", "nescafe"),
        ("WH-1000XM5", "wh 1000xm5", "wh1000xm5"),
    ],
)
def test_spellings_of_one_term_share_a_key(texts):
    assert len(keys(texts)) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ("1.5L", "15L"),
        ("1/2 inch", "12 inch"),
        ("S8", "S8+"),
        ("glass", "glasses"),
        ("skis", "sky"),
    ],
)
def test_different_things_keep_different_keys(texts):
    assert len(keys(texts)) == 2


def test_a_plural_offers_its_singular():
    assert "aa battery" in number_forms("AA Batteries")
    assert number_forms("Glasses") == {"Glasses"}


@pytest.mark.parametrize(
    "pair",
    sorted(
        words("""ski/skis beanie/beanies battery/batteries toy/toys box/boxes axe/axes dress/dresses
    watch/watches shoe/shoes potato/potatoes piano/pianos knife/knives glove/gloves lens/lenses
    mouse/mice tv/tvs tie/ties thermos/thermoses""")
    ),
)
def test_each_number_gives_the_other(pair):
    singular, plural = pair.split("/")
    assert plural in other_number(singular) and singular in other_number(plural)


@pytest.mark.parametrize(
    "pair",
    sorted(
        words("""sky/skis ski/skies glass/glasses short/shorts to/toes ho/hoes booty/booties up/ups
    len/lens new/news s8/s8s""")
    ),
)
def test_a_word_that_only_looks_like_the_other_number_is_not_given(pair):
    first, second = pair.split("/")
    assert second not in other_number(first) and first not in other_number(second)
