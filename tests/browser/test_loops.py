"""Both loops from end to end, as people go through them, with a real worker and real models."""

import re

from playwright.sync_api import expect

from annotation.models import Item, Reason
from crowd import workers
from tagshelf.welcome import SAMPLE
from termbase.models import Term
from tests.browser.editing import expect_saved, open_editor, press
from tests.browser.moving import choose_files, open_section
from tests.browser.test_crowd import answer_all, qualify
from tests.learning import shop

LONG = {"timeout": 240_000}


def wait_for_jobs(page):
    open_section(page, "Overview")
    expect(page.locator(".job progress")).to_have_count(0, **LONG)
    expect(page.locator(".job[data-state=failed]")).to_have_count(0)


def press_and_wait(page, button):
    open_section(page, "Overview")
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()
    wait_for_jobs(page)


def upload(page, files):
    open_section(page, "Import")
    choose_files(page, files)


def start_import(page):
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("link", name="Import another file")).to_be_visible()


def test_a_rejected_terms_title_comes_back_and_enters_the_next_training(
    project, ada, ana, visit, worker
):
    shop.stock(project, training=20, held_out=0)
    lines = ["title;clicks", "kettle red Nimbo Zorvik;9", "kettle red Nimbo Oxmere;5"]
    admin = visit(ada, f"/projects/{project.pk}/")
    upload(admin, {"name": "shop.csv", "mimeType": "text/csv", "buffer": "\n".join(lines).encode()})
    start_import(admin)
    press_and_wait(admin, "Retrain")
    expect(
        admin.get_by_text(re.compile("F1 on 20 titles that it has not trained on"))
    ).to_be_visible()
    press_and_wait(admin, "Find candidates")

    open_section(admin, "Crowd")
    admin.get_by_role("button", name="New batch").click()
    admin.get_by_label("Terms").fill("5")
    admin.get_by_text("More options").click()
    admin.locator("select[name=rule]").select_option("paper")
    admin.get_by_role("button", name="Preview").click()
    admin.get_by_role("button", name="Confirm").click()
    expect(admin.get_by_role("button", name="Invite workers")).to_be_visible()
    for name in ("Ines", "Jo", "Kai"):
        person = visit(None, workers.invite(project, name)[1])
        person.keyboard.press("Enter")
        qualify(person)
        answer_all(person, 5, lambda term: 5 if term == "Zorvik" else 1)
    expect(admin.get_by_text("Every question was answered")).to_be_visible()
    open_section(admin, "Final review")
    expect(admin.locator("#review li[aria-current]")).to_be_focused()
    admin.keyboard.press("Shift+A")
    expect(admin.locator("#saved")).to_have_text("Saved")
    assert Term.objects.filter(state="accepted").count() == 4

    editor = open_editor(visit, ana, project)
    expect(editor.locator("#reason")).to_contain_text(re.compile("crowd rejected.*Zorvik"))
    returned = Item.objects.get(pk=editor.locator("#stage").get_attribute("data-item"))
    assert returned.reason == Reason.CROWD_REJECTED
    press(editor, "a")
    expect_saved(editor)
    press_and_wait(admin, "Retrain")
    assert returned.annotations.latest("pk").pk in project.versions.first().detail.annotations


def test_pages_are_corrected_learned_from_and_read_in_the_catalogue(
    page_project, ada, visit, worker
):
    admin = visit(ada, f"/projects/{page_project.pk}/")
    upload(admin, [SAMPLE / "pages/newborn-registry.html"])
    admin.get_by_label("Shopping interest").fill("new baby")
    start_import(admin)
    wait_for_jobs(admin)
    suggested = page_project.items.get().suggestion["nodes"]
    assert len(suggested) > 5

    editor = open_editor(visit, ada, page_project)
    text = next(node.text for node in page_project.items.get().body.tree if node.id == suggested[0])
    editor.locator("#stage .line").get_by_text(text, exact=True).first.click()
    press(editor, "a")
    expect(editor.locator("#finished")).to_be_visible()
    expect_saved(editor)
    assert page_project.items.get().label.value["nodes"] == sorted(suggested)[1:]

    press_and_wait(admin, "Retrain")
    assert page_project.versions.get().labels == 1
    open_section(admin, "Catalogue")
    expect(admin.get_by_role("link", name="car seat")).to_be_visible()
