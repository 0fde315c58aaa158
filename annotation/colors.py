"""A project's type colours as a stylesheet, since pages may hold no inline styles."""

import re

from django.http import HttpRequest, HttpResponse

from annotation.access import project_page
from annotation.models import Project, Role

CODE = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,11}\Z")
COLOR = re.compile(r"#[0-9A-Fa-f]{6}\Z")


def ink_on(color: str) -> str:
    """Black or white, whichever has more contrast with `color` by WCAG's formula."""
    red, green, blue = ((part / 255) ** 2.2 for part in bytes.fromhex(color[1:]))
    return "#000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#fff"


@project_page(Role.ANNOTATOR)
def stylesheet(request: HttpRequest, project: Project) -> HttpResponse:
    rules = [
        f".{kind}-{code}{{--type:{color};--on-type:{ink_on(color)}}}\n"
        for kind, rows in (("type", project.term_types), ("industry", project.industries))
        for code, color in rows.values_list("code", "color")
        if CODE.match(code) and COLOR.match(color)
    ]
    return HttpResponse(rules, content_type="text/css")
