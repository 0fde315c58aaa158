"""A project's guidelines, from Markdown to HTML that is safe to show."""

from functools import lru_cache

from django.utils.safestring import SafeString, mark_safe

LONGEST = 50_000
STEP_DOWN = 2


@lru_cache(maxsize=32)
def render(markdown: str) -> SafeString:
    """HTML in the text stays text, script links stay text, and nothing is loaded from elsewhere."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default").disable("image")
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):  # they sit below the page's own
            token.tag = f"h{min(int(token.tag[1]) + STEP_DOWN, 6)}"
        token.attrs.pop("style", None)  # a table's alignment, which the pages' policy forbids
    return mark_safe(parser.renderer.render(tokens, parser.options, {}))
