"""The form of a node's text that models and rules read."""

import re

from annotation.trees import Page

MAX_CHARACTERS = 4000

_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NUMBERING = re.compile(r"^\W{0,3}\d{1,3}[.):](?!\d)\s*")
_LEAD_IN = re.compile(r"^([^:]{3,50}):(?:\s|$)")


def normalise(text: str) -> str:
    """Rewrite text the way WebPT's was, since a model trained there has never seen the rest.

    WebPT has no asides in brackets, list numbers, slashes or ampersands, and it keeps only the
    name from "name: description".
    """
    text = text[:MAX_CHARACTERS]
    plain = _NUMBERING.sub("", _ASIDE.sub(" ", text))
    if lead_in := _LEAD_IN.match(plain):
        plain = lead_in[1]
    plain = plain.replace("&", " and ").replace("/", " or ")
    return " ".join(plain.split() or text.split())


def interest_key(interest: str) -> str:
    """The same for "Bird watching" and WebPT's "bird-watching"."""
    return " ".join(re.split(r"[\s_-]+", interest.casefold())).strip()


def page_texts(page: Page) -> list[str]:
    """What the encoder reads of a page: each node's text, and then the interest."""
    return [*(normalise(node.text) for node in page.nodes), interest_key(page.interest)]
