"""Pages as JSONL with locators, and in WebPT's layout."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from annotation.exports.rows import id_batches
from annotation.formats.writers import zip_chunks
from annotation.labels import Value
from annotation.models import Item, PageBody
from annotation.trees import Page


def _bodies(items: QuerySet[Item], *deferred: str) -> Iterator[tuple[PageBody, Value | None]]:
    for ids in id_batches(items, 20):
        bodies = PageBody.objects.filter(item__in=ids).select_related("item__label")
        for body in bodies.defer(*deferred).order_by("pk"):
            label = body.item.label if body.item.state != Item.State.DISPUTED else None
            yield body, label.value if label else None


def page_records(items: QuerySet[Item]) -> Iterator[dict[str, Any]]:
    """A node's `label` is null on a page that has none. Its `locator` is an XPath into `html`."""
    from annotation.dom import decode

    for body, label in _bodies(items):
        positives = set(label["nodes"]) if label else set()
        yield {
            "text": body.item.text,
            "interest": body.item.interest,
            "url": body.url,
            "source_id": body.item.source_id,
            "labelled": label is not None,
            "off_topic": bool(label and label.get("off_topic")),
            "nodes": [
                node._asdict()
                | {"locator": body.locators.get(str(node.id))}
                | {"label": node.id in positives if label else None}
                for node in body.tree
            ],
            "html": decode(body.html) if body.packed_html else None,
        }


def webpt_chunks(items: QuerySet[Item]) -> Iterator[bytes]:
    from annotation.formats import webpt

    entries = (
        webpt.Entry(
            str(number),
            body.url,
            Page(body.tree, body.item.interest, frozenset(label["nodes"]) if label else None),
        )
        for number, (body, label) in enumerate(_bodies(items, "packed_html", "locators"))
    )
    return zip_chunks((name, [text.encode()]) for name, text in webpt.files(entries))
