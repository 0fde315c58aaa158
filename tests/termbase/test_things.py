import pytest

from termbase.things import is_thing


@pytest.mark.parametrize(
    "name",
    ["on-trail", "if", "packed", "loosely", "seasonal", "various", "gear", "women", "other items"],
)
def test_loose_words_are_no_things(name):
    assert not is_thing(name)


@pytest.mark.parametrize(
    "name",
    [
        "rain gear",
        "sled",
        "airbed",
        "jelly",
        "music",
        "sandal",
        "adhesive",
        "can",
        "off-road tires",
    ],
)
def test_nouns_that_look_like_them_are(name):
    assert is_thing(name)
