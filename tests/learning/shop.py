"""A small invented shop whose titles no starter model has seen, and helpers to work on it."""

import random

from annotation import answers, assignments
from annotation.labels import node_value
from jobs import queueing, running
from learning.holdout import by_hash
from tests.factories import add_page, add_title, spans
from tests.learning.pages.tiny import list_pages

BRANDS = ["Zorvik", "Quellan", "Brimsby", "Tavorin", "Oxmere", "Pendrel"]
LINES = ["Nimbo", "Karst", "Velda", "Ostro", "Fenwick"]
KINDS = ["kettle", "toaster", "blender", "lamp", "stool", "ladle"]
COLOURS = ["red", "blue", "green", "ivory", "teal"]


def _catalogue():
    rows = [
        {"PC": kind, "PF": colour, "PL": line, "BN": brand}
        for brand in BRANDS
        for line in LINES
        for kind in KINDS
        for colour in COLOURS
    ]
    random.Random(0).shuffle(rows)
    # The brand comes last, which the starter does not expect, so there is something to learn.
    return {" ".join(row.values()): spans(" ".join(row.values()), **row) for row in rows}


LABELS = _catalogue()
TRAINING = [text for text in LABELS if not by_hash(text)]
HELD_OUT = [text for text in LABELS if by_hash(text)]


def stock(project, training=30, held_out=20, open_=0, skip=0):
    """Import labelled titles for each side, and return the open ones that were added."""
    for text in TRAINING[skip : skip + training] + HELD_OUT[skip : skip + held_out]:
        add_title(project, text, LABELS[text], industry="HG")
    return [add_title(project, text, industry="HG") for text in TRAINING[::-1][:open_]]


def stock_pages(project, count, first=0, labelled=True):
    return [
        add_page(
            project,
            [list(node) for node in page.nodes],
            node_value(page.positives) if labelled else None,
            interest=page.interest,
        )
        for page in list_pages(count, first)
    ]


def label_next(project, user, count):
    """Answer what the queue serves, correctly. Returns the items."""
    items = []
    for _ in range(count):
        project.refresh_from_db()
        (assignment,) = assignments.take(project, user)
        answers.submit(project, assignment, LABELS[assignment.item.text])
        items.append(assignment.item)
    return items


def run(name, project, **args):
    """Run one job here, as the command line does, and return it. Raises Refused if it fails."""
    job = queueing.enqueue(f"learning.{name}", project.pk, args, wake_worker=False)
    return running.run_here(job, lambda line: None)


def train_fast(project):
    run("retrain", project, slot="fast")
    return project.versions.first()
