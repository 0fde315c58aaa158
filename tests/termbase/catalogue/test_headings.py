import pytest

from annotation.dom import parse
from termbase.catalogue.cleaning import product_types
from termbase.catalogue.headings import group_titles

POTS = "<ul><li>Pot</li><li>Frying pan</li><li>Kettle</li></ul>"


@pytest.mark.parametrize(
    ("html", "titles"),
    [
        (f"<h2>Kitchen</h2>{POTS}", ["kitchen"]),
        (f"<p><b>Kitchen</b></p>{POTS}", ["kitchen"]),
        (f"<h2>Camp</h2><h3>Kitchen</h3>{POTS}", ["camp", "kitchen"]),
        (f"<ol><li>Kitchen</li><li>Map</li></ol><h2>Kitchen</h2>{POTS}", ["kitchen", "kitchen"]),
        (f"<h2>Pans & stoves</h2>{POTS}", ["stoves"]),
        (f"<h2>Cook set</h2>{POTS}", []),
        ("<h2>Tent</h2><h2>Stove</h2><h2>Map</h2><h2>Rope</h2>", []),
        (f"<div><h2>Stove</h2><p>You will need it.</p></div>{POTS}", []),
        (f"<ul><li><b>Stove</b>{POTS}</li><li>Map</li></ul>", []),
    ],
)
def test_a_name_over_a_group_of_other_things_is_its_title(html, titles):
    nodes = parse(html.encode()).nodes
    names = {node.id: product_types(node.text) for node in nodes}
    assert sorted(name for _, name in group_titles(nodes, names)) == titles
