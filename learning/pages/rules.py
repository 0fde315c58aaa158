"""Heuristic pre-labels: runs of short, name-like entries on one tag path, outside the menus.

Li et al. (2023) do not publish their rules, so these are our own. They need no model.
"""

import re
from collections import Counter, defaultdict
from statistics import fmean

from annotation.trees import HEADINGS, Tree
from learning.pages.outline import Outline
from learning.pages.texts import normalise

MIN_ENTRIES = 4
MAX_WORDS = 10

_FURNITURE = frozenset({"nav", "footer", "aside", "select", "option", "button", "th", "time"})
_SITE_WORDS = re.compile(
    r"\b(?:home$|about|contact|log ?in|log ?out|sign (?:in|up|out)|register|account|cart|checkout"
    r"|search|menu|privacy|terms|polic(?:y|ies)|faqs?|help|blog|news|newsletter|subscribe|shar(?:e|ing)"
    r"|facebook|twitter|pinterest|instagram|youtube|linkedin|reddit|e-?mail|comments?|repl(?:y|ies)"
    r"|reviews?|shop|sale|brands?|shipping|delivery|returns|careers|services?|click|more|view|all"
    r"|posts?|related|categories|conclusion|pros|cons|best|top \d|tips|guides?|events|copyright"
    r"|price|(?:19|20)\d\d)\b|[$€£©]",
    re.IGNORECASE,
)
_SENTENCE_WORDS = re.compile(
    r"\b(?:i|we|you|it|they|is|are|was|be|will|should|can|has|have|do|don['’]t|how|what|why|when"
    r"|this|these|our)\b|[?!]$|^(?:put|bring|make|use|keep|check|get|take|go|add|see|read)\b",
    re.IGNORECASE,
)
_LIST_WORDS = re.compile(
    r"\b(?:checklist|list|gear|equipment|suppl(?:y|ies)|essentials?|tools|items|need(?:ed)?|pack"
    r"|packing|bring|must[- ]haves?|accessories|clothing|materials|optional)\b",
    re.IGNORECASE,
)
_FORBIDS = re.compile(
    r"\b(?:(?:not|n['’]t|never)(?: to)? (?:bring|pack)|not allowed|prohibited|leave at home)\b",
    re.IGNORECASE,
)
_REMARK = re.compile(r"\s[-–—|]\s(?=\D)|[—;,]|\.\s")


def label(nodes: Tree) -> dict[int, float]:
    """The nodes that look like product types, each with a rough confidence."""
    outline = Outline.of(nodes)
    texts = [normalise(node.text) for node in nodes]
    groups = _groups(nodes, outline, texts)
    scores = {key: _score(nodes, outline, texts, places) for key, places in groups.items()}
    # A hub page is about its main list, so lists far weaker than that one are the site's own.
    bar = max(0.5, 0.75 * max(scores.values(), default=0))
    return {
        nodes[place].id: round(min(0.9, 0.3 + 0.4 * scores[key]), 2)
        for key, places in groups.items()
        if scores[key] >= bar
        for place in places
        if is_name(texts[place])
    }


def is_name(text: str) -> bool:
    """Whether the text, less any remark after it, could name a kind of product."""
    name = next((part for part in _REMARK.split(text, 2) if any(map(str.isalpha, part))), "")
    if len(name) < 3 or len(name.split()) > MAX_WORDS:
        return False
    return not (_SITE_WORDS.search(name) or _SENTENCE_WORDS.search(name))


def is_site_wording(text: str) -> bool:
    return bool(_SITE_WORDS.search(text))


def announces_list(text: str) -> bool:
    return bool(_LIST_WORDS.search(text))


def forbidden(nodes: Tree, outline: Outline) -> set[int]:
    """The places of the nodes under a heading such as "Do not bring"."""
    places: set[int] = set()
    until = 0
    for place, node in enumerate(nodes):
        if node.tag in HEADINGS and node.text:
            until = outline.ends[outline.parents[place]] if _forbids(node.text) else 0
        elif place < until:
            places.add(place)
    return places


def _forbids(heading: str) -> bool:
    """Not for "What to bring and what not to bring", nor "Never pack without these"."""
    if len(heading) > 60 or not (match := _FORBIDS.search(heading)):
        return False
    return not re.search(
        r"\b(?:and|or|without|before|until)\b|[&/(]", heading.replace(match[0], ""), re.I
    )


def _groups(nodes: Tree, outline: Outline, texts: list[str]) -> dict[int, list[int]]:
    """Entries of one kind: the texts on one tag path, less those in the middle of a sentence."""
    skipped = forbidden(nodes, outline)
    furniture: set[int] = set()
    groups = defaultdict(list)
    for place, (node, parent) in enumerate(zip(nodes, outline.parents, strict=True)):
        if node.tag in _FURNITURE or parent in furniture:
            furniture.add(place)
        elif texts[place] and place not in skipped:
            leads = node.tag not in ("strong", "text", "span") or outline.ranks[place] == 0
            if leads:
                groups[outline.tag_paths[place]].append(place)
    return groups


def _score(nodes: Tree, outline: Outline, texts: list[str], places: list[int]) -> float:
    """How much a group looks like a list of products. From 0.5 it may be one."""
    entries = Counter(texts[place].casefold() for place in places)
    introduced = fmean(_is_introduced(nodes, outline, texts, place) for place in places)
    if len(entries) < (MIN_ENTRIES if introduced < 1 else 2):
        return 0.0
    names = fmean(is_name(texts[place]) for place in places)
    described = fmean(len(" ".join(texts[p + 1 : p + 3])) > 100 for p in places)
    tag = nodes[places[0]].tag
    if tag in ("li", "br"):
        evidence = 0.7 + 0.4 * introduced
    elif tag in HEADINGS or tag == "strong":
        evidence = 0.3 + 0.9 * described
    else:
        evidence = 0.4 + 0.3 * max(described, introduced)
    variety = min(1.0, 1.3 * len(entries) / len(places))
    size = min(1.0, 0.8 + len(entries) / 60)
    return 1.2 * names * evidence * variety * size


def _is_introduced(nodes: Tree, outline: Outline, texts: list[str], place: int) -> bool:
    """Whether a heading, or words such as "what to pack", come just before the node's list."""
    parent = outline.parents[place]
    before = range(max(0, parent - 2), parent + 2)
    return any(
        texts[p]
        and p != place
        and nodes[p].tag != "li"
        and (announces_list(texts[p]) or (nodes[p].tag in HEADINGS and is_name(texts[p])))
        for p in before
        if p < len(nodes)
    )
