"""Predictions on request. They run in a worker, so that the web process never loads a model."""

from base64 import b64decode
from collections.abc import Mapping, Sequence
from typing import Any

from annotation import dom
from annotation.models import Project
from annotation.spans import Title
from annotation.trees import Page
from jobs.running import Run
from learning import loading
from learning.errors import EncoderUnavailable
from learning.models import Slot
from learning.parsing import Parser
from learning.prelabelling.pages import RULES, by_model, by_rules


def parse_titles(run: Run, project: Project, titles: Sequence[Mapping[str, str]]) -> dict[str, Any]:
    parser = Parser(project, Slot.BEST, run.log)
    parses = parser.parse([Title(row["text"], row["industry"]) for row in titles], run.progress)
    rows = [
        {**title, "spans": parser.suggestion(title["text"], parse)["spans"]}
        for title, parse in zip(titles, parses, strict=True)
    ]
    return {"model": parser.name, "titles": rows}


def extract(
    run: Run, project: Project, content: str, charset: str | None, interest: str
) -> dict[str, Any]:
    """`content` is the page's bytes in base 64."""
    document = dom.parse(b64decode(content), charset)
    page = Page(document.nodes, interest)
    loaded = loading.page_model(project, run.log)
    try:
        (prediction,) = loaded.model.predict([page], run.progress)
        value, source, notice = by_model(prediction), loaded.name, ""
    except EncoderUnavailable as problem:
        value, source, notice = by_rules(page), RULES, str(problem)
    positives = set(value["nodes"])
    nodes = [
        {
            "node": node.id,
            "text": node.text.strip(),
            "confidence": value["scores"][str(node.id)],
            "locator": document.locators.get(node.id, ""),
        }
        for node in document.nodes
        if node.id in positives
    ]
    return {"model": source, "notice": notice, "nodes": nodes}
