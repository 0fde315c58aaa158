"""Items for tests, made without the importer."""

from annotation import labels, queue
from annotation.models import Annotation, Item, PageBody
from annotation.spans import Span

PACKING_LIST = [
    [0, None, "ROOT", ""],
    [1, 0, "h1", "What to pack for a hike"],
    [2, 0, "ul", ""],
    [3, 2, "li", "Water bottle"],
    [4, 2, "li", "Hiking boots"],
    [5, 2, "li", "Rain jacket"],
    [6, 0, "p", "Check the weather before you leave."],
]


def spans(text, **words):
    """`spans("Acme Mug", BN="Acme", PC="Mug")` is that title's label."""
    found = (Span(text.index(w), text.index(w) + len(w), code) for code, w in words.items())
    return labels.span_value(sorted(found))


def add_title(project, text, label=None, industry="na", **fields):
    return _add(project, text, Item.digest_of(text.encode()), label, industry=industry, **fields)


def add_page(project, nodes=PACKING_LIST, label=None, interest="hiking", url="", **fields):
    digest = Item.digest_of(repr((nodes, url)).encode())
    item = _add(project, "Packing list", digest, label, interest=interest, **fields)
    PageBody.objects.create(item=item, nodes=nodes, url=url)
    return item


def _add(project, text, digest, label, **fields):
    fields.setdefault("priority", queue.first_priority(fields.get("quantity", 1), digest))
    item = Item.objects.create(project=project, text=text, digest=digest, **fields)
    if label is not None:
        item.label = Annotation.objects.create(
            project=project, item=item, kind=Annotation.Kind.IMPORTED, value=label
        )
        item.state, item.slots = Item.State.DONE, 0
        item.save()
    queue.changed([project.pk])
    project.refresh_from_db()
    return item
