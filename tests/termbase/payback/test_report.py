from datetime import UTC, date, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.formats.sources import Source
from annotation.models import Annotation
from foundation.errors import Refused
from termbase.costs import record_cost
from termbase.models import Term, TermClicks
from termbase.payback import report
from termbase.payback.clicks import read_clicks, read_day, store_clicks
from tests.factories import add_title

MONDAY = date(2026, 3, 2)


@pytest.fixture
def client(as_user, ada):
    return as_user(ada)


@pytest.fixture
def batch(project, accepted, client, url, run_jobs):
    """A batch of $25 whose term gains 100 clicks a week from MONDAY, while the season doubles."""
    cost = record_cost(project, "batch-1", "Batch 1", 2500)
    added = datetime(2026, 3, 3, tzinfo=UTC)
    Term.objects.filter(pk=accepted("table saw").pk).update(cost=cost, accepted_at=added)
    rows = ["Term;Week;Clicks"]
    for week in range(-4, 4):
        day, usual = MONDAY + timedelta(weeks=week, days=2), 10 if week < 0 else 20
        rows += [f"other {n};{day};{usual}" for n in range(6)]
        rows.append(f"Table Saw;{day};{usual + (100 if week >= 0 else 0)}")
    for _ in range(2):  # the second import must change nothing
        file = SimpleUploadedFile("clicks.csv", "\n".join(rows).encode())
        client.post(url("api-clicks"), {"file": file}, format="multipart")
        run_jobs()
    client.patch(url("api-payback"), {"click_value": "0.10"}, format="json")
    return lambda: client.get(url("api-payback")).json()["batches"][0]


def test_the_report_gives_value_and_the_break_even_week(batch, client, url):
    assert (batch()["added_clicks"], batch()["value"]) == (400, 4000)
    assert batch()["break_even"] == {"week": "2026-03-16", "number": 3, "projected": False}
    assert "Break-even</text>" in client.get(url("payback")).text


def test_annotators_time_before_the_batch_is_part_of_its_cost(batch, project, client, url):
    work = {"project": project, "item": add_title(project, "x"), "kind": "answer", "value": {}}
    Annotation.objects.create(seconds=7200, created=project.created, **work)
    Annotation.objects.create(seconds=7200, **work)
    client.patch(url("api-payback"), {"hourly_cost": "20"}, format="json")
    assert batch()["annotation_cost"] == 4000
    assert batch()["break_even"] == {"week": "2026-04-13", "number": 7, "projected": True}
    assert "Forecast" in client.get(url("payback")).text


def test_currencies_are_never_compared(batch, client, url):
    client.patch(url("api-payback"), {"currency": "eur"}, format="json")
    assert batch()["break_even"] is None


def test_a_batch_without_clicks_has_no_figure(project, client, url):
    record_cost(project, "batch-1", "Batch 1", 100)
    (line,) = client.get(url("api-payback")).json()["batches"]
    assert (line["added_clicks"], line["value"], line["break_even"]) == (None, None, None)
    assert "Too little data" in client.get(url("payback")).text


def test_a_large_log_is_measured_by_a_job(batch, project, run_jobs, monkeypatch):
    at_once = batch()
    monkeypatch.setattr(report, "_MEASURED_AT_ONCE", 10)
    report.PaybackSettings.objects.update(measured=None, measured_at=None)
    assert report.report(project).job.name == "termbase.payback"
    run_jobs()
    assert batch() == at_once


@pytest.mark.parametrize(
    "cell",
    [
        "2026-02-16",
        "2026/2/16 10:00",
        "20260216",
        "2026-W08",
        "16.02.2026",
        "2/16/2026",
        "Feb 16, 2026",
    ],
)
def test_a_date_may_be_written_in_any_clear_way(cell):
    assert read_day(cell) == date(2026, 2, 16)


@pytest.mark.parametrize(
    ("cell", "problem"), [("01/02/2026", "two days"), ("week 7", "not a date")]
)
def test_an_unclear_date_is_refused(cell, problem):
    with pytest.raises(Refused, match=problem):
        read_day(cell)


@pytest.mark.parametrize("dates", [("16/02/2026", "02/03/2026"), ("2/16/2026", "3/2/2026")])
def test_one_clear_date_settles_the_order_for_its_file(dates):
    table = "term,week,clicks\n" + "".join(f"drill,{each},1\n" for each in dates)
    weeks = [week for _, week in read_clicks(Source("clicks.csv", table.encode()))]
    assert weeks == [date(2026, 2, 16), MONDAY]


def store(project, table):
    store_clicks(project, read_clicks(Source("clicks.csv", table.encode())))
    return TermClicks.objects.filter(key="drill").values_list("imported", flat=True).first()


def test_a_week_that_two_monthly_logs_share_keeps_the_days_of_both(project):
    march = "term,date,clicks\ndrill,2026-03-30,10\ndrill,2026-03-31,20"
    april = "term,date,clicks\ndrill,2026-04-01,5"
    assert [store(project, log) for log in (march, april, march, april)] == [30, 35, 35, 35]


def test_a_weeks_figure_replaces_its_days_and_is_not_added_to_them(project):
    day = "term,date,clicks\ndrill,2026-03-31,20"
    assert store(project, day) == 20
    assert store(project, "term,week,clicks\ndrill,2026-04-05,15") == 15
    assert store(project, "term,week,clicks\ndrill,2026-03-30,90") == 90
    assert store(project, day) == 90


def test_clicks_on_a_category_in_the_other_number_count_for_it(batch, project):
    store(project, f"term,week,clicks\ntable saws,{MONDAY},50")
    assert batch()["added_clicks"] == 450
