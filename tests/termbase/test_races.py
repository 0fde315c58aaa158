"""Requests that arrive together."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from termbase import candidates, decisions, links
from termbase.candidates import Sighting
from termbase.models import LinkTarget, Term, TermClicks
from tests.factories import add_title

pytestmark = pytest.mark.django_db(transaction=True)


def together(work, threads=4):
    start = Barrier(threads)

    def run(_):
        start.wait()
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, range(threads)))


def test_a_term_is_added_asked_and_accepted_once(project, ada):
    item = add_title(project, "x")
    seen = [Sighting(f"term {n}", "PC", "na", item.pk, 1, 1) for n in range(20)]
    assert sum(together(lambda: candidates.add_candidates(project, seen))) == 20
    ids = list(Term.objects.values_list("pk", flat=True))
    assert sum(map(len, together(lambda: candidates.mark_asked(ids)))) == 20
    assert sum(together(lambda: decisions.accept(project, ids, ada))) == 20


def test_no_click_is_lost(project):
    target = LinkTarget(project=project, key="drill")
    together(lambda: [links.count_click(target) for _ in range(5)])
    assert TermClicks.objects.get().counted == 20
