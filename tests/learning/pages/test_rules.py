import pytest

from annotation import dom
from learning.pages import rules
from learning.pages.texts import interest_key, normalise


def labelled(html):
    nodes = dom.parse(html if isinstance(html, bytes) else html.encode()).nodes
    found = rules.label(nodes)
    return [node.text for node in nodes if node.id in found]


def ul(*items):
    return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"


GEAR = ["Tent", "2 sleeping bags (warm)", "Stove – we like gas, but it is up to you", "Rope"]


def test_a_list_of_names_is_labelled_but_not_menus_or_advice():
    menus = f"<nav>{ul('Tents', 'Bikes', 'Boats', 'Skis')}</nav>"
    menus += f"<div><p>Links</p>{ul('Home', 'About us', 'Contact', 'Privacy policy')}</div>"
    packing = ul(*GEAR, "You should label everything that you bring.")
    assert labelled(f"{menus}<h2>What to pack</h2>{packing}") == GEAR


def test_headings_that_each_have_a_description_are_labelled():
    names = ["1. Tent", "2. Stove", "3. Rope", "4. Lantern"]
    about = "<p>" + "It is the thing that you will miss the most. " * 3 + "</p>"
    assert labelled("".join(f"<h2>{name}</h2>{about}" for name in names)) == names


def test_things_to_leave_at_home_are_not_labelled():
    html = f"<h2>What to bring and what not to bring</h2>{ul(*GEAR)}"
    assert labelled(f"{html}<h2>Do NOT bring</h2>{ul('Knives', 'Candles')}") == GEAR


@pytest.mark.parametrize(
    ("name", "least", "wanted", "unwanted"),
    [
        ("cycling", 45, "Patch kit", "Nice to Have"),
        ("school-supplies", 80, "2 glue sticks", "Kindergarten"),
        ("student-trip", 11, "Backpack", "Printable Version"),
        ("trek", 30, "Sunglasses", "Valuables or jewelry"),
    ],
)
def test_real_lists_get_sensible_labels(shared, name, least, wanted, unwanted):
    found = labelled((shared / f"data/pages/list-{name}.html").read_bytes())
    assert len(found) >= least
    assert wanted in found
    assert unwanted not in found


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("3. Sunscreen (SPF 30+)", "Sunscreen"),
        ("Tent: the one thing that you need", "Tent"),
        ("Flip flops/shoes & socks", "Flip flops or shoes and socks"),
        ("2.5 litre bottle", "2.5 litre bottle"),
        ("(optional)", "(optional)"),
    ],
)
def test_text_is_read_as_webpt_writes_it(text, read):
    assert normalise(text) == read


def test_an_interest_has_one_key_however_it_is_written():
    assert interest_key(" Bird  Watching") == interest_key("bird-watching") == "bird watching"
