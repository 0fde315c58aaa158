"""Tags for the pages of a project."""

from collections.abc import Mapping
from html import escape
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from annotation.labels import spans_of

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, words: str) -> SafeString:
    """A link to one of the project's sections, marked as current on the pages below it too."""
    url = reverse(name, args=[context["project"].pk])
    path = context["request"].path
    current = path == url if name == "project" else path.startswith(url)
    mark = mark_safe(' aria-current="page"') if current else ""
    return format_html('<a href="{}"{}>{}</a>', url, mark, words)


@register.simple_tag
def chip(code: str) -> SafeString:
    return mark_safe(f'<span class="chip type-{escape(code)}">{escape(code)}</span>')


@register.simple_tag
def labelled(text: str, value: Mapping[str, Any] | None, suggested: bool = False) -> SafeString:
    """A title with the spans of a label or a suggestion marked in it."""
    # Escaped by hand: with format_html, this tag took a third of a list page's time.
    parts, position = [], 0
    kind = "term suggested" if suggested else "term"
    for start, end, code in spans_of(value):
        before, words = escape(text[position:start]), escape(text[start:end])
        parts.append(f'{before}<mark class="{kind} type-{escape(code)}">{words}{chip(code)}</mark>')
        position = end
    rest = escape(text[position:])
    return mark_safe(f'<span class="labelled" dir="auto">{"".join(parts)}{rest}</span>')
