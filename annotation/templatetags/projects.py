"""Tags for the pages of a project."""

from collections.abc import Mapping
from typing import Any

from django import template
from django.urls import NoReverseMatch, reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from annotation.labels import spans_of

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, words: str) -> SafeString:
    """A link to one of the project's sections, marked as current on the pages below it too."""
    try:
        url = reverse(name, args=[context["project"].pk])
    except NoReverseMatch:
        return SafeString()
    path = context["request"].path
    current = path == url if name == "project" else path.startswith(url)
    mark = mark_safe(' aria-current="page"') if current else ""
    return format_html('<a href="{}"{}>{}</a>', url, mark, words)


@register.simple_tag
def chip(code: str) -> SafeString:
    return format_html('<span class="chip type-{0}">{0}</span>', code)


@register.simple_tag
def labelled(text: str, value: Mapping[str, Any] | None, suggested: bool = False) -> SafeString:
    """A title with the spans of a label or a suggestion marked in it."""
    parts, position = [], 0
    for start, end, code in spans_of(value):
        kind = f"term type-{code}{' suggested' if suggested else ''}"
        parts.append(escape(text[position:start]))
        parts.append(format_html('<mark class="{}">{}{}</mark>', kind, text[start:end], chip(code)))
        position = end
    parts.append(escape(text[position:]))
    return format_html('<span class="labelled" dir="auto">{}</span>', mark_safe("".join(parts)))
