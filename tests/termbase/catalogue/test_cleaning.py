import random

import pytest

from termbase.catalogue.cleaning import product_types, type_key


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ("3. Water bottle - 1 litre is good", ["water bottle"]),
        ("• 2 pairs of wool socks (no cotton!)", ["wool socks"]),
        ("A good headlamp with spare batteries", ["headlamp"]),
        ("Gear 4 – Pliers", ["pliers"]),
        ("Plates, bowls & cups", ["plates", "bowls", "cups"]),
        ("Rain or snow boots", ["rain boots", "snow boots"]),
        ("Zorblax Aerolite 3000 Down Jacket", ["down jacket"]),
        ("32 oz thermos: keeps soup hot", ["thermos"]),
        ("2 boxes tissues", ["tissues"]),
        ("1 bottle hand sanitizer", ["hand sanitizer"]),
        ("1 bottle opener", ["bottle opener"]),
        ("2 boxes of crayons", ["crayons"]),
        ("2 packs of crayons", ["crayons"]),
        ("1 (3) pack giant glue sticks", ["giant glue sticks"]),
        ("1 pkg. notebook paper", ["notebook paper"]),
        ("1 large bottle hand sanitizer", ["hand sanitizer"]),
        ("3–4 sets of underwear", ["underwear"]),
        ("1-2 bandanas", ["bandanas"]),
        ("2-in-1 shampoo", ["2-in-1 shampoo"]),
        ("1 1″ inch binder", ["binder"]),
        ("5 – 100+ page spiral notebooks", ["spiral notebooks"]),
        ("Quart sized freezer bags", ["freezer bags"]),
        ("4 dry erase markers, fine tip", ["dry erase markers"]),
        ("Gently used chapter books", ["gently used chapter books"]),
        ("Your pain reliever of choice", ["pain reliever"]),
        ("Medical and dental cards", ["medical cards", "dental cards"]),
        ("T-shirts x3", ["t-shirts"]),
        ("You will be glad that you came", []),
        ("12.", []),
    ],
)
def test_a_list_item_gives_its_product_types(text, types):
    assert product_types(text) == types


def test_plurals_spellings_and_near_synonyms_share_a_key():
    assert type_key("head lamps") == type_key("Headlamp") == type_key("head torch")
    assert type_key("sunblock") == type_key("sun screen") != type_key("sunglasses")


def test_any_text_gives_tidy_names():
    rng = random.Random(0)
    pieces = [*" ,.-–(:/&'1", " ", "or", "a", "the ", "Tent", "ACME", " - ", "of ", "pair ", "帐"]
    for _ in range(3000):
        for name in product_types("".join(rng.choices(pieces, k=rng.randrange(10)))):
            assert name == " ".join(name.lower().split()) != ""
