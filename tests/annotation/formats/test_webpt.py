import random

import pytest

from annotation.formats import webpt
from annotation.formats.sources import Source
from annotation.trees import Node, Page
from foundation.errors import Refused
from tests.learning.pages.tiny import random_tree

HEADER = "node_id,parent_id,tag,text,label\n"
CLEAN = HEADER + "0,,ROOT,,n\n4,0,ul,,n\n7,4,li,Café cup,y\n9,4,li,NA,n\n"
NODES = [
    Node(0, None, "ROOT", ""),
    Node(4, 0, "ul", ""),
    Node(7, 4, "li", "Café cup"),
    Node(9, 4, "li", "NA"),
]


def read(data):
    return webpt.read_page(Source("page.csv", data), "camping")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        ("My page\n\n" + CLEAN.replace(HEADER, "Node ID,Parent ID,Tag,Text,Label\n")).encode(),
        CLEAN.replace(",4,", ",4.0,").replace(",y", ",TRUE").replace(",li", ",LI").encode(),
        (HEADER + "".join(reversed(CLEAN.splitlines(keepends=True)[1:]))).encode(),
    ],
)
def test_a_node_file_reads_the_same_however_it_was_saved(data):
    assert webpt.is_node_csv(Source("page.csv", data))
    assert read(data) == Page(NODES, "camping", frozenset({7}))


def test_html_that_mentions_the_columns_is_not_a_node_file():
    assert not webpt.is_node_csv(Source("a.html", b"<p>node_id,parent_id,tag,text</p>"))


def test_a_file_without_labels_is_an_unlabelled_page():
    assert read(b"node_id,parent_id,tag,text\n0,,ROOT,\n1,0,li,Tent\n").positives is None


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "one node with no parent"),
        ("0,,ROOT,,n\n0,0,li,a,n", "line 3: node 0 appears twice"),
        ("0,,ROOT,,n\n1,5,li,a,n", "parent 5, which is missing"),
        ("0,,ROOT,,n\n1,2,li,a,n\n2,1,li,b,n", "circle"),
        ("0,,ROOT,,maybe", "must be y or n"),
        ("zero,,ROOT,,n", "not a node id"),
    ],
)
def test_a_broken_tree_is_refused_with_its_cause(rows, message):
    with pytest.raises(Refused, match=message):
        read((HEADER + rows).encode())


@pytest.fixture
def entries():
    rng = random.Random(0)
    awkward = ["=1+1", "- socks", '"a", b; c', "'=x", "line\nbreak", "テント"]
    found = []
    for number in range(12):
        nodes = [n._replace(text=n.text and rng.choice(awkward)) for n in random_tree(rng, 20)]
        positives = frozenset(n.id for n in nodes if n.text and rng.random() < 0.3)
        page = Page(nodes, f"hobby-{number // 2}", positives if number else None)
        found.append(webpt.Entry(str(number), f"https://example.com/?a={number},b", page))
    return found


def test_a_folder_survives_a_round_trip(entries, tmp_path):
    webpt.write_folder(entries, tmp_path)
    assert list(webpt.read_folder(tmp_path)) == entries


def test_written_splits_deal_out_the_labelled_pages_by_interest(entries, tmp_path):
    webpt.write_folder(entries, tmp_path)
    split = webpt.read_split(tmp_path, 4)
    assert sum(map(len, split)) == 11
    assert [len({page.interest for page in part}) for part in split] == [4, 1, 1]
    with pytest.raises(Refused, match="0, 1, 2, 3, 4"):
        webpt.read_split(tmp_path, 5)


def test_meta_cannot_name_a_file_outside_the_folder(entries, tmp_path):
    webpt.write_folder(entries, tmp_path)
    (tmp_path / "outside.csv").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "meta.csv").write_text("file_id,concept\n../outside,camping\n")
    with pytest.raises(Refused, match="line 2"):
        list(webpt.read_folder(tmp_path))


def test_webpt_has_the_size_that_its_paper_gives(shared):
    pages = [page for part in webpt.read_split(shared / "data/webpt", 0) for page in part]
    assert len(pages) == 453
    assert sum(len(page.nodes) for page in pages) == 94_167
    assert sum(len(page.positives) for page in pages) == 12_548
