"""Links for a project: its rules, its dictionary, its offers and its click counter."""

from datetime import date, timedelta
from html import escape
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.models import Project
from foundation.bulk import insert
from termbase import offers
from termbase.dictionaries import dictionary_of, rows_for_texts
from termbase.linker import insertion
from termbase.linker.insertion import Link, Rules, Skipped
from termbase.linker.lexicon import NEVER_ALONE, Lexicon, Sense, without_possessives
from termbase.linker.markup import Document
from termbase.linker.mentions import Mention
from termbase.matcher import fold
from termbase.models import Dictionary, LinkSettings, LinkTarget, TermClicks

MAX_LENGTH = 1_000_000
_EXPLAINED = 200  # unlinked mentions


class Linked(NamedTuple):
    html: str
    links: list[Link]
    skipped: list[Skipped]


def settings_of(project: Project) -> LinkSettings:
    return LinkSettings.objects.get_or_create(project_id=project.pk)[0]


def link(project: Project, content: str, is_html: bool, industry: str | None = None) -> Linked:
    """Insert links. Plain text is escaped first, so the result is always HTML."""
    insertion.check_length(len(content), MAX_LENGTH)
    source = content if is_html else escape(content, quote=False)
    chosen, dictionary = settings_of(project), dictionary_of(project)
    # The block list's terms are not in force, but its words may be other terms' plurals.
    no_terms = dictionary.blocked.values_list("key", flat=True)
    rules = Rules(
        types=frozenset(chosen.types) - NEVER_ALONE,
        industry=industry or chosen.industry,
        max_links=chosen.max_links,
        first_only=chosen.first_only,
        blocked=frozenset([*map(fold, chosen.blocked.splitlines()), *no_terms]),
    )
    targets = _Targets(project, chosen)
    plan = insertion.plan_links(source, _lexicon(dictionary, Document(source).text), rules, targets)
    if targets.stored:
        with transaction.atomic():
            insert(LinkTarget, ["token", "project_id", "key", "url"], sorted(targets.stored))
    return Linked(insertion.splice(source, plan.links), plan.links, plan.skipped[:_EXPLAINED])


def _lexicon(dictionary: Dictionary, text: str) -> Lexicon:
    fields = ("pk", "key", "type", "industry", "url", "merged_into__url")
    texts = {text, without_possessives(text)}
    rows = sorted(rows_for_texts(dictionary, texts, *fields, either_number=True))
    return Lexicon(
        (key, Sense(label, industry, url or main_url or ""))
        for _, key, label, industry, url, main_url in rows
    )


class _Targets:
    """Chooses each mention's URL, and collects the targets that the click counter must know."""

    def __init__(self, project: Project, chosen: LinkSettings) -> None:
        self.project, self.chosen, self.shop = project, chosen, offers.shop_of(project)
        self.stored: set[tuple[str, int, str, str]] = set()
        self._offers: dict[str, str] = {}

    def __call__(self, mention: Mention, words: str) -> str:
        own = insertion.term_url(mention, words)
        url = (
            (own if len(mention.parts) == 1 else "")
            or self._offer(mention)
            or own
            or insertion.fill_template(self.chosen.url_template, words)
        )
        if not self.chosen.count_clicks or not insertion.is_web_url(url):
            return url
        key = insertion.by_specificity(mention)[0].term
        token = salted_hmac("link", f"{self.project.pk} {key}\n{url}").hexdigest()[:20]
        self.stored.add((token, self.project.pk, key, url))
        return (settings.PUBLIC_URL or settings.SITE_URL) + reverse("termbase:go", args=[token])

    def _offer(self, mention: Mention) -> str:
        if mention.key not in self._offers:
            parts = mention.parts
            wanted = offers.Wanted(
                required=" ".join(p.key for p in parts if p.sense.type not in NEVER_ALONE),
                category=next((p.key for p in reversed(parts) if p.sense.type == "PC"), ""),
                extras=" ".join(p.key for p in parts if p.sense.type in NEVER_ALONE),
            )
            found = offers.find_offers(self.shop, wanted, limit=1, linkable=True)
            self._offers[mention.key] = found[0].url if found else ""
        return self._offers[mention.key]


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def count_click(target: LinkTarget) -> None:
    row = {"project_id": target.project_id, "key": target.key}
    week = monday_of(timezone.localdate())
    with transaction.atomic():
        TermClicks.objects.bulk_create([TermClicks(week=week, **row)], ignore_conflicts=True)
        TermClicks.objects.filter(week=week, **row).update(counted=F("counted") + 1)
