import random
from collections import Counter

import lxml.html
import pytest

from annotation import dom
from foundation.errors import Refused


def outline(html):
    """The tree below the root as nested tuples: (tag, text) or (tag, [children])."""
    below = {None: []}
    for node in dom.parse(html.encode()).nodes:
        below[node.id] = []
        below[node.parent].append((node.tag, node.text or below[node.id]))
    return below[0]


def texts(data, charset=None):
    return [node.text for node in dom.parse(data, charset).nodes if node.text]


def test_banners_footers_scripts_and_empty_elements_are_pruned():
    html = """<title> My  list </title><style>p {}</style><header><h1>Shop</h1></header>
        <p>Tent<script>go()</script></p><div> <img src=x> </div><!-- no --><p>Rope</p>
        <svg><title>Icon</title></svg><footer>Imprint</footer>"""
    assert outline(html) == [("p", "Tent"), ("p", "Rope")]
    assert dom.parse(html.encode()).title == "My list"


def test_the_header_of_an_entry_is_kept():
    assert outline("<li><header><h3>Tent</h3></header></li>") == [("li", "Tent")]


def test_an_only_child_takes_its_parents_place():
    html = "<div><div><h2><span>Gear</span></h2></div><div><ul><li><p>Tent<li><b>Rope</ul></div>"
    assert outline(html) == [("h2", "Gear"), ("ul", [("li", "Tent"), ("li", "Rope")])]


def test_links_and_emphasis_melt_but_strong_text_is_a_node():
    html = "<p><b>Tent</b> for <a href=x>two</a> <em>adults</em></p><p>R<i>op</i>e</p>"
    assert outline(html) == [("p", [("strong", "Tent"), ("text", "for two adults")]), ("p", "Rope")]


def test_lines_after_a_break_are_br_nodes():
    html = "<p>Tent<br>Rope<br><br>Stove<br></p>"
    assert outline(html) == [("text", "Tent"), ("br", "Rope"), ("br", "Stove")]


def test_a_row_of_links_is_a_node_for_each():
    assert outline("<p><a>Tents</a> <a>Stoves</a></p>") == [("text", "Tents"), ("text", "Stoves")]


def test_an_icon_does_not_cut_a_line():
    assert outline("<li>Tent<span class=icon> </span>poles</li>") == [("li", "Tent poles")]


def test_content_is_kept_when_the_body_tag_is_missing_or_closed_early():
    assert texts(b"<title>T</title><main>Tent</main></body></html><p>Rope") == ["Tent", "Rope"]


@pytest.mark.parametrize(
    ("text", "encoding", "declared", "header"),
    [
        ("Crème “brûlée” €5", "utf-8", None, None),
        ("Crème “brûlée” €5", "utf-8-sig", None, None),
        ("Crème “brûlée” €5", "utf-16", None, None),
        ("Crème “brûlée” €5", "cp1252", None, None),
        ("Crème “brûlée” €5", "cp1252", "ISO-8859-1", None),
        ("Crème “brûlée” €5", "utf-8", "windows-1252", None),
        ("Crème “brûlée” €5", "utf-8", "no-such-charset", None),
        ("Палатка", "cp1251", "iso-8859-1", "windows-1251"),
        ("帐篷镕", "gbk", "gb2312", None),
        ("テント①", "cp932", "Shift_JIS", None),
    ],
)
def test_a_page_reads_the_same_in_any_encoding(text, encoding, declared, header):
    meta = f"<meta charset={declared}>" if declared else ""
    assert texts(f"{meta}<p>{text}</p>".encode(encoding), header) == [text]


def test_a_bad_byte_in_a_utf8_page_spoils_only_itself():
    page = "<meta charset=UTF-8><p>Crème</p><p>Tent".encode() + b"\xff"
    assert texts(page) == ["Crème", "Tent\ufffd"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no text"),
        (b"<script>draw()</script>", "no text"),
        (b"%PDF-1.7 ...", "not HTML"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not HTML"),
        (b"<div>" * 100_000, "deep"),
        (b"<p>x" * 101, "100 nodes"),
        (b"<br>" * 2001, "2,000 elements"),
        (b"x" * 1_000_001, "1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_page_or_is_past_a_limit_is_refused(data, message, monkeypatch):
    for name, limit in {"MAX_NODES": 100, "MAX_ELEMENTS": 2000, "MAX_BYTES": 10**6}.items():
        monkeypatch.setattr(dom, name, limit)
    with pytest.raises(Refused, match=message):
        dom.parse(data)


def test_a_page_near_the_depth_limit_needs_no_recursion():
    data = b"<div>x" * (dom.MAX_DEPTH - 5)
    page = dom.parse(data)
    assert len(texts(data)) == dom.MAX_DEPTH - 5
    assert dom.resolve(data, page.locators[page.nodes[-1].id]) == "x"


def random_html(rng):
    tags = ["div", "p", "ul", "li", "span", "b", "a", "em", "h2", "td", "o:p"]
    marks = ["<br>", " ", "<!-- c -->", "<script>s</script>", "<img>", "<footer>f</footer>"]
    parts = [
        rng.choice(
            [f" w{n} ", f"<{rng.choice(tags)}>", f"</{rng.choice(tags)}>", rng.choice(marks)]
        )
        for n in range(60)
    ]
    return ("<body> w " + "".join(parts)).encode()


@pytest.mark.parametrize("seed", range(25))
def test_any_page_keeps_its_words_in_order_in_a_collapsed_tree_that_locators_find(seed):
    data = random_html(random.Random(seed))
    _, nodes, locators = dom.parse(data)
    assert " ".join(texts(data)).split() == [w for w in data.decode().split() if w[0] == "w"]
    children = Counter(node.parent for node in nodes)
    original = lxml.html.document_fromstring(data)
    for node in nodes[1:]:
        assert node.parent < node.id
        assert children[node.id] == 0 if node.text else children[node.id] > 1
        if node.text:
            found = original.xpath(locators[node.id])
            text = "".join(f if isinstance(f, str) else f.text_content() for f in found)
            assert " ".join(text.split()) == dom.resolve(data, locators[node.id]) == node.text


@pytest.mark.parametrize("locator", ["", "//p | //q", "(//p)[2]", "(//p)[0]"])
def test_a_locator_that_finds_nothing_is_refused(locator):
    with pytest.raises(Refused):
        dom.resolve(b"<p>Tent</p>", locator)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("enc-euc-jp-rakuten", "楽天市場"),
        ("enc-gbk-baidu", "百度一下"),
        ("enc-shift_jis-yomiuri", "色とりどりのチューリップ"),
        ("enc-windows-1252-autopresse", "Japanisches Mini-SUV"),
        ("shop-ikea", "MÖCKELBY"),
        ("shop-otto", "KÄRCHER"),
    ],
)
def test_real_pages_read_right(shared, name, title):
    page = dom.parse((shared / f"data/pages/{name}.html").read_bytes())
    assert title in page.title
    assert not any("\ufffd" in node.text or "Ã" in node.text for node in page.nodes)
