import random
import re

import pytest

from termbase.linker.insertion import Rules, link_bytes, plan_links, splice
from termbase.linker.lexicon import Lexicon, Sense
from termbase.matcher import fold

LEXICON = Lexicon(
    (fold(text), Sense(label, "HG", url))
    for text, label, url in [
        ("Ryobi", "BN", "https://s.example/ryobi"),
        ("table saw", "PC", "https://s.example/saw"),
        ("Black & Decker", "BN", 'https://s.example/?a=1&b="<é>"'),
        ("kettle", "PC", "https://s.example/?q={query}"),
        ("ソニー", "BN", "https://s.example/sony"),
        ("toaster", "PC", "javascript:alert(1)"),
    ]
)
ADDED = re.compile(r'<a href="https://s[^"]*" rel="sponsored">(.*?)</a>', re.DOTALL)


def link(html, **rules):
    return splice(html, plan_links(html, LEXICON, Rules(**rules)).links)


def marked(html, **rules):
    return ADDED.sub(r"[\1]", link(html, **rules))


def test_a_mention_links_to_its_most_specific_term():
    assert link("<P class=x>The Ryobi\ntable saw.") == (
        '<P class=x>The <a href="https://s.example/saw" rel="sponsored">Ryobi\ntable saw</a>.'
    )


def test_entities_are_read_and_kept_and_urls_are_escaped():
    assert link("Black&nbsp;&amp; Decker&#33;") == (
        '<a href="https://s.example/?a=1&amp;b=&quot;&lt;é&gt;&quot;" rel="sponsored">'
        "Black&nbsp;&amp; Decker</a>&#33;"
    )
    assert "?q=Black+%26+Decker+kettle" in link("Black &amp; Decker kettle")


@pytest.mark.parametrize(
    "html",
    [
        "<a href=/x><b>Ryobi</b></a>",
        "<H2><span>Ryobi</span></H2>",
        "<pre><code>x</code> Ryobi</pre>",
        "<script>if (a<b) x = '</p> Ryobi'</script>",
        "<script><!-- <script></script> Ryobi --></script>",
        "<style>/* Ryobi */</style>",
        "<title>Ryobi</title>",
        '<img alt="a > Ryobi">',
        "<img alt = 'a > Ryobi'>",
        "<!-- a > Ryobi -->",
        "<textarea></p>Ryobi</textarea>",
        "<select><option>x<option>Ryobi</select>",
        "<button>Ryobi</button>",
        "<label>Ryobi</label>",
        "<svg><svg/><svg></svg><text>Ryobi</text></svg>",
        "<p>Ryo<b>bi</b> super<i>kettle</i> kettle&shy;drum</p>",
        "<p>a toaster</p>",
    ],
)
def test_these_get_no_link_and_do_not_stop_later_ones(html):
    assert marked(f"{html}<p>A kettle") == f"{html}<p>A [kettle]"


def test_a_link_never_crosses_a_tag():
    assert marked("The <b>Ryobi</b> table saw") == "The <b>Ryobi</b> [table saw]"
    assert marked("<li>Ryobi<li>kettle") == "<li>[Ryobi]<li>[kettle]"


def test_the_rules_limit_the_links():
    html = "Ryobi, kettle, KETTLE"
    assert marked(html) == "[Ryobi], [kettle], [KETTLE]"
    assert marked(html, first_only=True) == "[Ryobi], [kettle], KETTLE"
    assert marked(html, max_links=1) == "[Ryobi], kettle, KETTLE"
    assert marked(html, types=frozenset({"BN"})) == "[Ryobi], kettle, KETTLE"
    assert marked(html, blocked=frozenset({"ryobi"})) == "Ryobi, [kettle], [KETTLE]"


def test_only_links_are_added_and_a_second_run_adds_none():
    rng = random.Random(0)
    pieces = [" ", " ", " ", "Ryobi", "table saw", " kettle ", "the ", ".", "&amp;", "&", "<", "😀"]
    pieces += [
        "<b>",
        "</b>",
        "<p>",
        "<h1>x</h1>",
        "<a href=x>Ryobi</a>",
        "<!-- -->",
        "&nbsp",
        "\r\n",
    ]
    for _ in range(1500):
        html = "".join(rng.choices(pieces, k=rng.randrange(16)))
        rules = {"first_only": rng.random() < 0.5, "max_links": rng.choice([None, 1, 2])}
        once = link(html, **rules)
        assert ADDED.sub(r"\1", once) == html
        assert link(once, **rules) == once, html


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-16le", "cp932", "euc_jp", "iso2022_jp", "gb18030"]
)
def test_the_document_keeps_its_encoding(encoding):
    html = "<p>新しいソニーの、Ryobi kettle です"
    linked, count = link_bytes(html.encode(encoding), encoding, LEXICON, Rules())
    assert (linked.decode(encoding), count) == (link(html), 2)


def test_bytes_that_are_not_valid_stay_as_they_were():
    rng = random.Random(1)
    pieces = [
        b"\xff",
        b"\xe2\x82",
        b"\xc3",
        "é😀".encode(),
        b" ",
        b"Ryobi",
        b", kettle",
        b"\x87\x90",
    ]
    for encoding in ("utf-8", "cp932", "cp1252"):
        for _ in range(400):
            data = b"".join(rng.choices(pieces, k=8))
            linked, _ = link_bytes(data, encoding, LEXICON, Rules())
            assert re.sub(rb"<a [^>]*>|</a>", b"", linked) == data
            assert linked.decode(encoding, "replace") == link(data.decode(encoding, "replace"))
