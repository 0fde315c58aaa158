"""A team's work in separate browsers, from the first link to a retrained model."""

import re

import pytest
from playwright.sync_api import expect

from accounts import links
from annotation import answers, assignments
from annotation.browse import listing
from annotation.labels import node_value
from annotation.models import Annotation, Item, Project
from learning.models import ModelVersion
from tests.browser.moving import open_section
from tests.factories import add_page, add_title, spans
from tests.learning.shop import stock

PASSWORD = "a lantern in the fog"


def press(page, name):
    page.get_by_role("button", name=name).click()


def register(page, name, button):
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    press(page, button)
    expect(page.get_by_title("Your account")).to_have_text(name)


def invite(admin, visit, name):
    press(admin, "Make an invitation link")
    box = admin.get_by_role("textbox", name="Invitation link")
    expect(box).to_have_value(re.compile("/join/"))
    page = visit(None, box.input_value())
    with admin.expect_navigation():
        press(admin, "Done")
    register(page, name, "Create the account and join")
    return page


def label(page, item, word=None, key=None):
    """Accept the item's pre-label, after giving `word` the type that `key` stands for."""
    expect(page.locator("#stage")).to_have_attribute("data-item", str(item.pk))
    if word:
        page.locator("#stage .unit", has_text=word).click()
        page.keyboard.press(key)
    page.keyboard.press("a")


def finish(page):
    expect(page.locator("#finished")).to_be_visible()
    expect(page.locator("#save-status")).to_have_text("Saved")


def test_three_people_go_from_invitation_through_overlap_and_adjudication_to_a_model(
    visit, project, worker
):
    stock(project, training=30, held_out=0)  # too few to evaluate on, so only the CRF trains
    mug, cup, jug = (
        add_title(project, text, suggestion=spans(text, BN="Acme", PC=text[-3:]), priority=priority)
        for text, priority in [("Acme Red Mug", 2.9), ("Acme Tin Cup", 2.8), ("Acme Big Jug", 2.7)]
    )
    admin = visit(None, links.setup_link())
    register(admin, "ada", "Create the admin")
    admin.get_by_role("link", name="Shop").first.click()
    open_section(admin, "Settings")
    admin.get_by_label("Shared items").fill("100")
    with admin.expect_navigation():
        admin.locator("#checks").get_by_role("button", name="Save").click()
    open_section(admin, "Team")
    ana, ben = invite(admin, visit, "ana"), invite(admin, visit, "ben")

    open_section(ana, "Label")
    label(ana, mug, "Red", "2")
    label(ana, cup, "Tin", "2")
    label(ana, jug)
    finish(ana)
    open_section(ben, "Label")
    for item in (mug, cup, jug):
        label(ben, item)
    finish(ben)
    assert list(project.items.labelled().filter(pk__gte=mug.pk)) == [jug]

    open_section(admin, "Agreement")
    expect(admin.locator(".stat").first).to_contain_text("85.7")  # 12 of 14 spans
    open_section(admin, "Disputes and flags")
    expect(admin.locator(".differs")).to_have_text(["RedPF", "Red"])
    admin.keyboard.press("1")
    expect(admin.locator("#case")).to_have_attribute("data-item", str(cup.pk))
    admin.wait_for_load_state()
    admin.keyboard.press("Shift+b")
    admin.get_by_role("textbox", name="What should change?").fill("A material is a feature.")
    press(admin, "Send it back")
    expect(admin.get_by_text("Nothing to settle")).to_be_visible()

    ben.reload()
    expect(ben.locator("#reason")).to_contain_text("A material is a feature.")
    label(ben, cup, "Tin", "2")
    finish(ben)
    settled = project.items.labelled().filter(pk__in=[mug.pk, cup.pk]).order_by("pk")
    assert [(item.label.author.username, item.label.value) for item in settled] == [
        ("ada", spans(mug.text, BN="Acme", PF="Red", PC="Mug")),
        ("ben", spans(cup.text, BN="Acme", PF="Tin", PC="Cup")),
    ]

    open_section(admin, "Overview")
    press(admin, "Retrain")
    expect(admin.locator("[data-job='learning.retrain'][data-state=done]")).to_be_visible(
        timeout=120_000
    )
    version = ModelVersion.objects.get()
    assert (version.state, version.labels) == ("live", 30 + 3)


def test_a_page_dispute_is_settled_in_the_editor(visit, page_project, ana, ben, rui):
    Project.objects.update(overlap_share=1)
    page_project.refresh_from_db()
    add_page(page_project)
    for user, nodes in [(ana, [3, 4]), (ben, [3, 5])]:
        answers.submit(page_project, assignments.take(page_project, user)[0], node_value(nodes))
    page = visit(rui, f"/projects/{page_project.pk}/review/")
    expect(page.get_by_role("heading", name="2 differences")).to_be_visible()
    page.keyboard.press("e")
    page.locator("#stage .line", has_text="Rain jacket").click()
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    assert Annotation.objects.get(kind="review").value == node_value([3, 4, 5])


def test_an_admin_signs_in_renames_a_type_and_changes_a_role(visit, project, ada, ana):
    page = visit(None, f"/projects/{project.pk}/settings/")
    page.get_by_label("User name").fill("ada")
    page.get_by_label("Password").fill("correct horse battery")
    press(page, "Sign in")
    brand = page.locator("#types details", has_text="BN")
    brand.locator("summary").click()
    brand.get_by_label("Name", exact=True).fill("maker")
    page.keyboard.press("Enter")
    expect(brand.locator("summary")).to_have_text("BN maker")
    open_section(page, "Team")
    page.get_by_label("Role of ana").select_option("reviewer")
    expect(page.locator("#toast")).to_have_text("ana is now: reviewer.")
    assert project.memberships.get(user=ana).role == "reviewer"


@pytest.fixture
def shelf(project):
    for number in range(120):
        add_title(project, f"{'Acme Mug' if number % 2 else 'Oak Desk'} {number}")


def test_all_that_match_a_search_are_deleted_after_a_statement_and_come_back(
    visit, project, shelf, ada
):
    page = visit(ada, f"/projects/{project.pk}/items/")
    page.get_by_role("searchbox").fill("mug")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("60 titles")
    page.get_by_label("Tick every row").check()
    press(page, "Choose all that match")
    page.get_by_label("Action on the ticked rows").select_option("delete")
    press(page, "Apply")
    expect(page.locator("#loss")).to_contain_text("60 titles will go")
    page.locator("#delete").click()
    expect(page.get_by_text("No titles match")).to_be_visible()
    assert Item.objects.count() == 60
    press(page, "Undo")
    expect(page.locator("#outcome")).to_have_text("Restored: 60.")
    assert Item.objects.count() == 120


def test_a_search_goes_on_by_itself_past_the_reading_limit(visit, project, shelf, rui, monkeypatch):
    monkeypatch.setattr(listing, "STRETCHES", (30,))
    page = visit(rui, f"/projects/{project.pk}/items/?q=mug+11")
    expect(page.locator("#count")).to_have_text("6 titles")
    rows = page.locator("tbody input")
    rows.first.click()
    rows.last.click(modifiers=["Shift"])
    page.get_by_label("Action on the ticked rows").select_option("queue_first")
    press(page, "Apply")
    expect(page.locator("#outcome")).to_have_text("Put first in the queue: 6.")
