"""No work is lost, and none is stored twice."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from annotation.models import Annotation, Assignment, Comment
from tests.browser.editing import expect_item, expect_saved, open_editor, press, stored, terms
from tests.factories import add_title


@pytest.fixture
def titles(project):
    return [add_title(project, f"Acme Mug {n}", priority=1 - n / 10) for n in range(5)]


@pytest.fixture
def page(visit, project, ana, titles):
    return open_editor(visit, ana, project)


def test_unsubmitted_labels_survive_a_reload_back_and_a_change_of_view(page, titles):
    press(page, "a 4")
    expect_saved(page)
    for leave_and_return in (
        page.reload,
        lambda: (page.goto("/account/"), page.go_back()),
        lambda: (press(page, "b"), expect_item(page, titles[0]), press(page, "Shift+B")),
    ):
        leave_and_return()
        expect_item(page, titles[1])
        assert terms(page) == ["Acme/BN"]


def test_leaving_lets_go_of_the_items_loaded_ahead(page, titles):
    expect_item(page, titles[0])
    page.goto("/account/")
    soon = Assignment.objects.filter(expires__lt=timezone.now() + timedelta(minutes=5))
    for _ in range(100):  # the request outlives its page, so there is no reply to wait for
        if soon.exists():
            break
        page.wait_for_timeout(100)
    assert {lease.item for lease in soon} == set(titles[1:3])


def test_without_a_connection_work_goes_on_and_is_sent_once(page, titles):
    page.context.set_offline(True)
    press(page, "4 a 5 a")
    expect_item(page, titles[2])
    expect(page.locator("#save-status")).to_have_text("Not saved")
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect_saved(page)
    expect(page.locator("#trouble")).to_be_hidden()
    assert [stored(item) for item in titles[:2]] == [["Acme/BN"], ["Acme/PL"]]
    assert Annotation.objects.count() == 2


def test_an_answer_whose_reply_was_lost_is_stored_once(page, titles):
    page.route("**/answer/", lambda route: (route.fetch(), route.abort()))
    press(page, "4 a")
    expect(page.locator("#save-status")).to_have_text("Not saved")
    page.unroute_all(behavior="wait")
    page.reload()
    expect_saved(page)
    expect_item(page, titles[1])
    assert Annotation.objects.count() == 1


def test_a_double_click_or_a_held_key_accepts_one_item(page, titles):
    page.get_by_role("button", name="Accept").dblclick()
    for _ in range(3):
        page.keyboard.down("a")
    page.keyboard.up("a")
    expect_saved(page)
    expect_item(page, titles[2])
    assert Annotation.objects.count() == 2


@pytest.mark.parametrize("expired", ["login", "csrftoken"])
def test_after_an_expired_login_or_token_the_work_is_sent_once_signed_in(page, titles, expired):
    page.context.clear_cookies(name=expired)
    if expired == "login":
        Session.objects.all().delete()
    press(page, "4 a 5")
    expect(page.locator("#trouble")).to_contain_text("Your sign-in has expired")
    page.get_by_role("link", name="Sign in").click()
    page.wait_for_selector("input[type=password], #stage")
    if page.locator("input[type=password]").count():
        page.get_by_label("User name").fill("ana")
        page.get_by_label("Password").fill("correct horse battery")
        page.get_by_role("button", name="Sign in").click()
    expect_saved(page)
    expect_item(page, titles[1])
    assert (stored(titles[0]), terms(page)) == (["Acme/BN"], ["Acme/PL"])
    assert Annotation.objects.count() == 1


def test_a_refused_answer_comes_back_with_the_reason(page, project, titles):
    project.term_types.filter(code="BN").delete()
    press(page, "4 a")
    expect(page.locator("#trouble")).to_contain_text("The type “BN” is unknown")
    expect_item(page, titles[0])
    assert terms(page) == ["Acme/BN"]
    press(page, "5 a")
    expect_saved(page)
    assert stored(titles[0]) == ["Acme/PL"]


def test_an_earlier_item_can_be_corrected(page, titles):
    press(page, "4 a a b b")
    expect_item(page, titles[0])
    press(page, "5 a")
    expect_item(page, titles[2])
    expect_saved(page)
    assert stored(titles[0]) == ["Acme/PL"]
    expect(page.locator("#batch")).to_have_text("2 of 5 in this batch")


def test_flagged_and_skipped_items_have_a_way_back(page, titles):
    press(page, "f")
    page.keyboard.type("A set, or a mug?\n")
    for item in titles:
        expect_item(page, item)
        press(page, "s")
    expect_saved(page)
    assert Comment.objects.values_list("item", "text").get() == (titles[0].pk, "A set, or a mug?")
    page.get_by_role("button", name="Review your 5 skipped items").click()
    expect_item(page, titles[0])
    assert not Annotation.objects.exists()


@pytest.mark.parametrize("status", [200, 404])
def test_a_proxys_own_page_is_not_taken_for_the_servers_answer(page, titles, status):
    page.route("**/answer/", lambda route: route.fulfill(status=status, body="<h1>Gateway</h1>"))
    press(page, "4 a")
    expect(page.locator("#trouble")).to_contain_text("will be sent (1 waiting)")
    page.unroute_all(behavior="wait")
    expect_saved(page)
    assert stored(titles[0]) == ["Acme/BN"]


def test_a_skip_by_mistake_loses_no_work(page, titles):
    press(page, "4 s b")
    expect_item(page, titles[0])
    assert terms(page) == ["Acme/BN"]
    press(page, "a")
    expect_saved(page)
    assert stored(titles[0]) == ["Acme/BN"]


def test_an_item_that_is_gone_does_not_come_back(page, titles):
    Assignment.objects.filter(item=titles[0]).delete()
    press(page, "4 a")
    expect(page.locator("#trouble")).to_contain_text("has been removed")
    expect_item(page, titles[1])


def test_work_on_one_item_keeps_its_lease(page, titles):
    page.clock.install()
    page.reload()
    expect_item(page, titles[0])
    Assignment.objects.update(expires=timezone.now())
    page.clock.fast_forward("04:00")
    press(page, "4")
    with page.expect_response("**/take/"):
        page.clock.fast_forward("02:00")
    assert not Assignment.objects.filter(expires__lt=timezone.now()).exists()
