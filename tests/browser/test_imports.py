import json

from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Item
from tests.annotation.imports.files import PAGE, bring, column, terms
from tests.browser.moving import choose_files

TABLE = 'Ware;Kategorie;spans\nAcme Mug;Küche;[[0,4,"ORG"]]\nOak Desk;Furniture;[[0,99,"ORG"]]\n'


def file(name, content):
    return {"name": name, "mimeType": "text/plain", "buffer": content}


def test_an_admin_previews_imports_exports_and_undoes_a_file(visit, ada, project, run_jobs):
    page = visit(ada, reverse("imports", args=[project.pk]))
    choose_files(page, file("shop.csv", TABLE.encode("cp1252")))
    expect(page.get_by_role("alert")).to_contain_text("“Ware”, “Kategorie”")
    page.locator("#column-title").select_option("Ware")
    page.locator("[name=ORG]").select_option("BN")
    expect(page.locator(".sample mark")).to_have_text("AcmeBN")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("Span 0–99 does not fit")).to_be_visible()
    assert terms(project) == {"Acme Mug": [("Acme", "BN")]}

    report = page.url
    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download JSONL").click()
    assert json.loads(download.value.path().read_text())["text"] == "Acme Mug"

    page.goto(report)
    page.get_by_role("button", name="Undo this import").click()
    page.get_by_role("button", name="Undo the import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("Undone: 1 removed.")).to_be_visible()
    assert not Item.everything.exists()


def test_an_interest_typed_just_before_the_click_counts(visit, ada, page_project):
    page = visit(ada, reverse("imports", args=[page_project.pk]))
    choose_files(page, file("kit.html", PAGE))
    expect(page.get_by_text("each page is filed under its own title")).to_be_visible()
    page.get_by_label("Shopping interest").fill("camping")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert page_project.imports.get().options["interest"] == "camping"


def test_each_previewed_page_can_have_its_own_interest(visit, ada, page_project, run_jobs):
    page = visit(ada, reverse("imports", args=[page_project.pk]))
    choose_files(page, [file(f"{name}.html", PAGE) for name in "abc"])
    page.get_by_label("Interest of a.html").fill("Camping")
    page.get_by_label("Interest of c.html").fill("hiking")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    assert column(page_project, "interest") == ["camping", "café kit", "hiking"]


def test_choosing_a_categorys_industry_moves_its_titles(visit, ada, project, run_jobs):
    bring(project, "title,category\nTent,Outdoor\n")
    page = visit(ada, reverse("categories", args=[project.pk]))
    page.get_by_label("Industry of Outdoor").select_option("SF")
    expect(page.get_by_text("Saved.")).to_be_visible()
    run_jobs()
    assert column(project, "industry") == ["SF"]


def test_an_upload_shows_how_far_it_is_and_why_it_failed(visit, ada, project):
    page = visit(ada, reverse("imports", args=[project.pk]))
    page.get_by_label("Files to import").set_input_files(file("empty.csv", b""))
    expect(page.get_by_role("alert")).to_contain_text("empty")
    expect(page.locator("#upload output")).to_have_text("100%")
    choose_files(page, file("shop.txt", b"Mug"))
    expect(page.get_by_role("cell", name="Mug")).to_be_visible()
