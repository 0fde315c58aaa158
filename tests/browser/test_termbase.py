"""The dictionary, links and catalogue, as an admin uses them."""

from django.urls import reverse
from playwright.sync_api import expect

from annotation import labels
from termbase.editing import NewTerm, add_terms
from tests.factories import add_page


def test_an_admin_adds_merges_and_retires_terms(visit, ada, project):
    add_terms(project, [NewTerm(text, "PC") for text in ("t-shirt", "t-shirts", "tee")], ada)
    page = visit(ada, reverse("termbase:dictionary", args=[project.pk]))
    page.get_by_role("button", name="Add a term").click()
    page.get_by_label("Text").fill("<b>fax</b>")
    page.keyboard.press("Enter")
    page.get_by_role("checkbox", name="<b>fax</b>").check()
    page.get_by_role("button", name="Retire").click()
    expect(page.get_by_text("3 terms")).to_be_visible()

    page.get_by_role("link", name="Spellings").click()
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_text("Nothing to merge")).to_be_visible()

    page.get_by_role("link", name="Terms", exact=True).click()
    page.get_by_label("Tick all").check()
    page.get_by_role("button", name="Merge…").click()
    page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    expect(page.get_by_text("1 term", exact=True)).to_be_visible()
    page.get_by_role("link", name="t-shirt").click()
    expect(page.get_by_text("Took in the spelling “tee”")).to_be_visible()


def test_the_try_it_page_explains_and_follows_the_rules(visit, ada, project):
    add_terms(project, [NewTerm("Ryobi", "BN"), NewTerm("table saw", "PC")], ada)
    page = visit(ada, reverse("termbase:links", args=[project.pk]))
    page.get_by_label("Article", exact=True).fill("A Ryobi table saw. The table saw many dinners.")
    page.get_by_role("button", name="Insert links").click()
    expect(page.get_by_text("It reads as a verb here.")).to_be_visible()
    page.get_by_label("URL template").fill("https://shop.example/?q={query}")
    page.get_by_role("button", name="Save the rules").click()
    expect(page.locator("#result pre")).to_contain_text('rel="sponsored">Ryobi table saw</a>')
    expect(page.locator(".reading").get_by_role("link")).to_have_text("Ryobi table saw")


def test_a_reviewer_fixes_the_catalogue(visit, rui, page_project):
    add_page(page_project, label=labels.node_value([3, 4, 5]), url="https://a.example/")
    page = visit(rui, reverse("termbase:catalogue", args=[page_project.pk]))
    page.get_by_role("button", name="Hide rain jacket").click()
    expect(page.get_by_text("Hidden or rejected (1)")).to_be_visible()
    page.get_by_role("link", name="hiking boots").click()
    page.get_by_label("Name").fill("walking boots")
    page.get_by_role("button", name="Rename").click()
    expect(page.get_by_role("link", name="walking boots")).to_be_visible()
