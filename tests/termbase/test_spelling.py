import pytest

from termbase.matcher import fold
from termbase.spelling import number_forms, variant_key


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
    "texts", [("1.5L", "15L"), ("1/2 inch", "12 inch"), ("S8", "S8+"), ("glass", "glasses")]
)
def test_different_things_keep_different_keys(texts):
    assert len(keys(texts)) == 2


def test_a_plural_offers_its_singular():
    assert "aa battery" in number_forms("AA Batteries")
    assert number_forms("Glasses") == {"Glasses", "glasses"}
