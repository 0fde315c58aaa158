"""Whatever the bytes, a reader gives sound rows, problems or a refusal, and never crashes."""

import gzip
import json
import os
import random

import pytest

from annotation.formats.pages import Unreadable, read_pages
from annotation.formats.rows import Layout, Problem
from annotation.formats.sources import Source, unpack
from annotation.formats.titles import open_titles
from annotation.formats.writers import xlsx_chunks, zip_chunks
from annotation.spans import check_spans
from foundation.errors import Refused
from tests.annotation.imports.files import PAGE, warc

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))

SPAN = {"start": 0, "end": 4, "label": "BN"}
REGION = {"value": {"start": 0, "end": 4, "labels": ["BN"], "text": "Acme"}, "score": 0.5}
TITLES = [
    {"text": "Acme Mug", "industry": "HG", "quantity": 3, "spans": [SPAN], "covers": ["BN"]},
    {"text": "Acme Mug", "suggestion": {"spans": [SPAN], "confidence": 0.5, "model": "m"}},
    {"text": "Acme Mug", "spans": [SPAN], "answer": "accept", "meta": {"brand": "Acme"}},
    {"text": "Acme 🔥", "label": [[0, 4, "BN"]], "offsets": "utf-16", "labelled": True},
    {"text": "Acme 🔥", "entities": [{"start_offset": 0, "end_offset": 4, "label": "BN"}]},
    {"tokens": ["Acme", "Mug"], "ner_tags": ["B-BN", "O"]},
    {"id": 1, "text": "Acme Mug", "annotation_id": 1, "label": [REGION["value"]]},
    {
        "data": {"text": "Acme Mug", "sku": "1"},
        "annotations": [{"result": [REGION], "updated_at": "1"}],
        "predictions": [{"result": [REGION], "score": 0.5, "model_version": "v"}],
    },
]
NODES = [{"id": 0, "parent": None, "tag": "ROOT"}, {"id": 1, "parent": 0, "text": "Tent"}]
PAGES = [{"nodes": NODES, "interest": "camping", "url": "u"}, {"html": "<p>Tent</p>", "text": "T"}]
TABLE = b'id,title,clicks,spans\n1,"Acme, ""Mug""",3,"[[0,4,""BN""]]"\n2,Desk,1.200,\n'
FILES = {
    "a.csv": TABLE,
    "shopify.csv": b"Handle,Title,Type,Product Category\nmug,Mug,,Home\nmug,,,\n",
    "woo.csv": b'ID,Type,Name,Categories\n1,simple,Mug,"A > B, C"\n2,variation,Mug,\n',
    "a.txt": b"-DOCSTART- O\nAcme B-BN\nMug I-BN\n\n# note\nOak O\n",
    "a.json": json.dumps(TITLES).encode(),
    "a.jsonl": "\n".join(map(json.dumps, TITLES + PAGES)).encode(),
    "a.xml": b"<rss><channel><item><title>Mug</title><link>x</link></item></channel></rss>",
    "a.xlsx": b"".join(xlsx_chunks(["title", "clicks"], [["Mug", 3]])),
    "a.zip": b"".join(zip_chunks([("a.csv", [TABLE])])),
    "a.csv.gz": gzip.compress(TABLE, mtime=0),
    "a.warc": warc(("https://a.example/", "200 OK", "text/html; charset=utf-8", PAGE)),
}
PIECES = [bytes([byte]) for byte in b"\",;\t\r\n\0{}[]<>&-\\'\xff\xe9 0"] + [
    b"\\ud800",
    b"\xff\xfe",
]
VALUES = [
    None,
    True,
    -1,
    0,
    1.5,
    1e308,
    10**30,
    "",
    " ",
    "x",
    "²",
    "\0",
    "\ud800",
    [],
    [[]],
    {},
    [{}],
]


def mutated_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(data) + 1)
        data[start : start + rng.choice([0, 1, 1, 5, 1000])] = rng.choice([b"", *PIECES])
    return bytes(data)


def mutated_value(value, rng):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.15:
        return rng.choice(VALUES)
    value = value.copy()
    place = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.15:
        del value[place]
    else:
        value[place] = mutated_value(value[place], rng)
    return value


def read_all(upload):
    for source in unpack(upload):
        for page in read_pages(source, {}):
            assert isinstance(page, Unreadable) or page.nodes[0].parent is None
        for row in open_titles(source, Layout()).rows:
            if not isinstance(row, Problem):
                assert b"\0" not in (row.text + row.source_id + row.brand + row.category).encode()
                assert check_spans(row.text, row.spans or [], None) == (row.spans or [])


def survives(upload):
    try:
        read_all(upload)
    except Refused as refusal:
        return bool(str(refusal))
    return True


@pytest.mark.parametrize("name", FILES)
def test_damaged_bytes_never_crash_a_reader(name):
    rng = random.Random(name)
    for _ in range(ROUNDS):
        assert survives(Source(name, mutated_bytes(FILES[name], rng)))


def test_values_of_the_wrong_kind_never_crash_a_reader():
    rng = random.Random(0)
    for record in (TITLES + PAGES) * ROUNDS:
        assert survives(Source("a.json", json.dumps([mutated_value(record, rng)]).encode()))
