import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Item, Reason
from crowd import workers
from crowd.advancing import advance
from crowd.models import Answer, Batch, Question
from crowd.platforms import mturk_client
from jobs import queueing
from jobs.models import Job
from termbase import editing
from termbase.models import Term
from tests.browser.axe import serious_faults
from tests.crowd.helpers import add_candidates, hire, open_batch, work

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@pytest.fixture(autouse=True)
def no_wakeups(monkeypatch, request):
    if "worker" not in request.fixturenames:
        monkeypatch.setattr("jobs.queueing.wake", lambda queue: None)


def answer_all(page, count, choose):
    """`choose(term)` gives the level's place, from 1 to 5. A phone taps; others press the key."""
    for number in range(1, count + 1):
        expect(page.locator("#count")).to_contain_text(re.compile(f"^{number} of"))
        place = choose(page.locator("#question .asked mark").inner_text())
        if page.viewport_size["width"] < 400:
            page.wait_for_timeout(600)  # a quicker tap is half of a double tap, and is ignored
            page.locator("#levels button").nth(place - 1).tap()
        else:
            page.keyboard.press(str(place))
    expect(page.get_by_text("Your completion code")).to_be_visible()


def qualify(page):
    for number, key in enumerate("11515", 1):
        expect(page.locator("#count")).to_contain_text(f"Practice {number} of 5")
        page.keyboard.press(key)
        expect(page.locator("#verdict")).to_contain_text("Right.")
        expect(page.locator("#continue")).to_be_focused()
        page.keyboard.press("Enter")


def truthful(term):
    return 1 if term.startswith("Good") else 5


def test_three_workers_take_a_batch_from_candidates_to_the_dictionary(project, ada, visit, worker):
    add_candidates(project, 3, 1)
    admin = visit(ada, reverse("crowd:batches", args=[project.pk]))
    admin.get_by_role("button", name="New batch").click()
    admin.get_by_label("Pay for an answer").fill("0.07")
    admin.get_by_role("button", name="Preview").click()
    expect(admin.get_by_text("the most it can cost")).to_be_visible()
    admin.get_by_role("button", name="Confirm").click()
    admin.get_by_role("button", name="Invite workers").click()
    admin.get_by_label("Names").fill("Ines\nJo\nKai")
    admin.get_by_role("button", name="Make links").click()
    expect(admin.locator("#link-list a")).to_have_count(3)
    links = admin.locator("#link-list a").all_inner_texts()
    admin.get_by_role("button", name="Done").click()

    disputed = Term.objects.filter(text__startswith="Good").first().text
    shifts = [
        ({}, 4, truthful),
        (PHONE, 4, lambda term: 4 if term == disputed else truthful(term)),
        ({}, 1, truthful),
    ]
    for link, (device, count, choose) in zip(links, shifts, strict=True):
        for job in Job.objects.filter(name="crowd.advance"):
            assert queueing.wait(job, 60).state == "done"
        page = visit(None, link, **device)
        page.keyboard.press("Enter")
        qualify(page)
        answer_all(page, count, choose)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    expect(admin.get_by_text("Every question was answered")).to_be_visible()
    admin.get_by_role("main").get_by_role("link", name="Final review").click()
    expect(admin.locator("#review li[aria-current]")).to_be_focused()
    admin.keyboard.press("Shift+A")
    expect(admin.locator("#saved")).to_have_text("Saved")
    assert Term.objects.filter(state="accepted", text__startswith="Good").count() == 3
    assert Batch.objects.get().pay_cents == 7
    assert Item.objects.get(reason=Reason.CROWD_REJECTED).text.startswith("New Bad")


def test_a_worker_can_change_the_last_answer_and_resend_a_lost_one(project, visit):
    add_candidates(project, 3, 0)
    open_batch(project)
    page = visit(None, workers.invite(project, "Ines")[1])
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_contain_text("1 of 3")
    assert not serious_faults(page)
    page.keyboard.press("5")
    expect(page.locator("#count")).to_contain_text("2 of 3")
    page.keyboard.press("u")
    expect(page.get_by_role("button", name="No", exact=True)).to_have_attribute(
        "aria-pressed", "true"
    )
    page.context.set_offline(True)
    page.keyboard.press("2")
    expect(page.locator("#saved")).to_have_text("Not saved")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert list(Answer.objects.order_by("pk").values_list("level", flat=True)) == [1, None]


def test_the_final_review_works_by_keyboard_alone(project, ada, visit):
    add_candidates(project, 5, 0)
    batch = open_batch(project)
    for each in hire(project, "A", "B"):
        work(each)
    advance(batch)
    terms = Term.objects.order_by("pk")
    editing.add_terms(project, [editing.NewTerm(terms[2].text, "PC", "HG")], ada)
    page = visit(ada, reverse("crowd:review", args=[project.pk]))
    expect(page.locator("#review li[aria-current]")).to_be_focused()

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#saved")).to_have_text("Saved")
        return [f"{term.type} {term.state}" for term in terms.all()[:5]]

    waiting = ["BN review"] * 5
    assert after("x", "5", "a") == ["BN rejected", "PL accepted", *waiting[2:]]
    assert after("3")[2] == "BN rejected"  # it was in the dictionary as a category already
    expect(page.locator(".tabs [aria-current] .badge")).to_have_text("3")
    assert after("u", "u", "u", "u") == waiting
    assert after("Space", "j", "Space", "x") == [
        "BN rejected",
        "BN review",
        "BN rejected",
        *waiting[3:],
    ]
    assert not serious_faults(page)
    assert after("Shift+A").count("BN accepted") == 3
    page.keyboard.press("n")
    expect(page.get_by_text("Nothing to review here")).to_be_visible()


@pytest.mark.parametrize(
    ("query", "target"),
    [
        (
            "assignmentId=3A&turkSubmitTo=https://www.mturk.com/",
            "https://www.mturk.com/mturk/externalSubmit",
        ),
        ("assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&turkSubmitTo=https://www.mturk.com", None),
        ("assignmentId=3A&turkSubmitTo=https://elsewhere.invalid", None),
    ],
)
def test_a_hits_form_opens_only_for_a_real_assignment(project, page, live_server, query, target):
    add_candidates(project, 1, 0)
    open_batch(project)
    xml = mturk_client.question_xml(list(Question.objects.all()))
    html = xml.partition("<![CDATA[")[2].partition("]]>")[0]
    page.route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"))
    page.goto(f"{live_server.url}/hit?{query}")
    assert page.locator("form").get_attribute("action") == target
    assert page.get_by_label("Likely", exact=True).is_enabled() == bool(target)
