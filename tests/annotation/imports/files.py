"""Small files for the tests of import and export."""

import io
import json

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from annotation.formats.sources import Source
from annotation.imports import runs
from annotation.imports.options import Options
from annotation.labels import spans_of
from annotation.models import Item

PAGE = (
    "<html><head><title>Café kit</title></head><body><h1>Pack</h1>"
    "<ul><li>Tent</li><li>Stove <a href='/x'>and fuel</a></li></ul>Map<br>Café mug</body></html>"
).encode()


def source(content, name=None):
    """Text is a CSV file unless named otherwise, and a list is JSONL."""
    if isinstance(content, list):
        content, name = "\n".join(map(json.dumps, content)) + "\n", name or "a.jsonl"
    return Source(name or "a.csv", content.encode() if isinstance(content, str) else content)


def bring(project, content, name=None, **options):
    return runs.import_now(project, [source(content, name)], options=Options(**options))


def take_back(run):
    runs.undo(run, wake_worker=False)
    runs.settle(run.project)
    run.refresh_from_db()
    return run


def column(project, *names):
    items = Item.objects.filter(project=project).order_by("pk")
    return list(items.values_list(*names, flat=len(names) == 1))


def terms(project):
    """Each title's labelled words with their types, or None."""
    return {
        text: value and [(text[start:end], code) for start, end, code in spans_of(value)]
        for text, value in column(project, "text", "label__value")
    }


def problems(run):
    return list(run.problems.order_by("pk").values_list("place", "reason"))


def warc(*responses, gzip=False):
    """An archive of (URL, status, content type, body)."""
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=gzip)
    for url, status, content_type, body in responses:
        headers = StatusAndHeaders(status, [("Content-Type", content_type)], protocol="HTTP/1.1")
        record = writer.create_warc_record(
            url, "response", io.BytesIO(body), len(body), http_headers=headers
        )
        writer.write_record(record)
    return file.getvalue()
