"""Labelling pages."""

from playwright.sync_api import expect

from tests.browser.axe import serious_faults
from tests.browser.editing import expect_item, expect_saved, open_editor, press
from tests.factories import add_page

HOSTILE = '<img src=x onerror="throw 1"> Share'
NODES = [
    [0, None, "ROOT", ""],
    [5, 0, "h1", "What to pack"],
    [10, 0, "ul", ""],
    [11, 10, "li", "Tent"],
    [12, 10, "li", "Stove"],
    [13, 10, "li", "Good mood"],
    [20, 0, "ul", ""],
    [21, 20, "li", "Boots"],
    [22, 20, "li", "Socks"],
    [30, 0, "script", HOSTILE],
]
SUGGESTION = {"nodes": [11, 13], "scores": {"11": 0.95, "12": 0.4, "13": 0.6, "21": 0.06}}


def marked(page):
    ticked = page.locator("[role=treeitem][aria-checked=true] bdi").all_text_contents()
    assert page.locator(".line.marked").count() == len(ticked)
    return ticked


def line(page, text):
    return page.locator(".line", has_text=text)


def test_a_node_a_range_siblings_and_a_path_toggle_by_key(visit, page_project, ana):
    item = add_page(page_project, NODES)
    page = open_editor(visit, ana, page_project)
    press(page, "j")
    for keys, expected in {
        "Space": ["Tent"],
        "l": ["Tent", "Stove", "Good mood"],
        "p": ["Tent", "Stove", "Good mood", "Boots", "Socks"],
        "Shift+J Space": ["Tent", "Stove"],
    }.items():
        press(page, keys)
        assert marked(page) == expected
        press(page, "u")
    press(page, "End k ArrowLeft Space")
    page.reload()
    expect_item(page, item)
    assert marked(page) == ["Boots", "Socks"]
    expect(line(page, "Share")).to_have_text(HOSTILE)
    press(page, "a")
    expect_saved(page)
    assert item.annotations.get().value == {"nodes": [21, 22], "off_topic": False}


def test_the_same_by_mouse(visit, page_project, ana):
    add_page(page_project, NODES)
    page = open_editor(visit, ana, page_project)
    line(page, "Stove").click()
    line(page, "Boots").click(modifiers=["Shift"])
    assert marked(page) == ["Stove", "Good mood", "Boots"]
    page.get_by_role("button", name="This list").click()
    assert marked(page) == ["Stove", "Good mood", "Boots", "Socks"]
    page.get_by_role("button", name="All like it").click()
    page.get_by_role("treeitem", name="Good mood").click()
    assert marked(page) == ["Tent", "Stove", "Boots", "Socks"]
    line(page, "Boots").drag_to(line(page, "Socks"))
    assert marked(page) == ["Tent", "Stove"]


def test_each_doubtful_line_costs_one_key(visit, page_project, ana):
    item = add_page(page_project, NODES, suggestion=SUGGESTION)
    for scheme in ("dark", "light"):
        page = open_editor(visit, ana, page_project, color_scheme=scheme)
        assert not serious_faults(page)
    press(page, "d")
    expect(page.locator("#announcer")).to_contain_text("Not marked, doubtful at 40%: Stove")
    press(page, "y n a")
    expect_saved(page)
    assert item.annotations.get().value["nodes"] == [11, 12]


def test_folded_lines_stay_out_of_a_path_and_a_page_can_be_off_topic(visit, page_project, ana):
    item = add_page(page_project, NODES)
    page = open_editor(visit, ana, page_project)
    press(page, "j z j p Shift+Z")
    assert marked(page) == ["Boots", "Socks"]
    press(page, "o a")
    expect_saved(page)
    assert item.annotations.get().value == {"nodes": [], "off_topic": True}


def test_a_page_of_5000_nodes_keeps_only_what_is_near_in_the_document(visit, page_project, ana):
    nodes = [[0, None, "ROOT", ""]]
    for start in range(1, 5001, 10):
        nodes += [[start, 0, "ul", ""]]
        nodes += [[n, start, "li", f"Thing {n}."] for n in range(start + 1, start + 10)]
    item = add_page(page_project, nodes)
    page = open_editor(visit, ana, page_project)
    press(page, "z /")
    page.keyboard.type("thing 4322.\n")
    expect(line(page, "Thing 4322.")).to_be_in_viewport()
    expect(page.get_by_role("treeitem", name="Thing 4322.")).to_be_in_viewport()
    press(page, "Space")
    page.locator(".reading").evaluate("pane => pane.scrollTo(0, 0)")
    expect(line(page, "Thing 12.")).to_be_in_viewport()
    assert page.locator("#stage [data-place]").count() < 600
    press(page, "a")
    expect_saved(page)
    assert item.annotations.get().value["nodes"] == [4322]


def test_a_tables_cells_share_a_row_and_are_marked_one_by_one(visit, page_project, ana):
    cells = [[2, 1, "td", "Tent"], [3, 1, "td", "For two"]]
    add_page(page_project, [[0, None, "ROOT", ""], [1, 0, "tr", ""], *cells])
    page = open_editor(visit, ana, page_project)
    assert line(page, "Tent").bounding_box()["y"] == line(page, "For two").bounding_box()["y"]
    line(page, "Tent").click()
    assert marked(page) == ["Tent"]
