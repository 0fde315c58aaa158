"""The rows of the data browser's table.

They are written here because the template engine would take longer over fifty of them than all
the rest of the request. Whatever a user wrote goes through `escape` or `labelled`.
"""

from collections.abc import Iterable
from html import escape

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from annotation.browse.filters import STATES
from annotation.browse.listing import Row
from annotation.models import Project
from annotation.templatetags.projects import labelled

TONES = {"done": "good", "disputed": "bad"}


def _content(row: Row, has_titles: bool) -> str:
    shown = row["label"] or row["suggestion"]
    if has_titles:
        return labelled(row["text"], shown, suggested=not row["label"])
    name = f'<span dir="auto">{escape(row["text"])}</span>'
    if not shown:
        return name
    note = f"{len(shown['nodes'])} {'chosen' if row['label'] else 'suggested'}"
    return (
        f'{name} <span class="muted small">{"off topic" if shown.get("off_topic") else note}</span>'
    )


def _state(row: Row) -> str:
    badges = [(TONES.get(row["state"], ""), STATES[row["state"]])]
    badges += [("warn", name.title()) for name in ("flagged", "gold") if row[name]]
    return " ".join(f'<span class="badge {tone}">{words}</span>' for tone, words in badges)


def _source(row: Row) -> str:
    if row["label"]:
        return escape(row["labelled_by"] or "imported")
    return "suggested" if row["suggestion"] else ""


def body(project: Project, rows: Iterable[Row]) -> SafeString:
    base, lines = reverse("items", args=[project.pk]), []
    has_titles = project.has_titles
    for row in rows:
        pk, code = row["id"], escape(row["industry"])
        group = f'<span class="chip industry-{code}">{code}</span>'
        confidence = "–" if row["confidence"] is None else f"{row['confidence']:.0%}"
        clicks = f'<td class="num">{row["quantity"]:,}</td>' if has_titles else ""
        lines.append(
            f'<tr><td><input type="checkbox" value="{pk}" aria-labelledby="item-{pk}"></td>'
            f'<td><a id="item-{pk}" href="{base}{pk}/">{_content(row, has_titles)}</a></td>'
            f'<td>{_state(row)}</td><td class="muted small">{_source(row)}</td>'
            f"<td>{group if has_titles else escape(row['interest'])}</td>"
            f'<td class="num">{confidence}</td>{clicks}</tr>'
        )
    return mark_safe("".join(lines))
