from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.axe import serious_faults
from tests.learning.shop import TRAINING, stock


def test_an_admin_retrains_tries_the_model_and_rolls_it_back(project, ada, visit, worker):
    stock(project, training=15, held_out=12)
    page = visit(ada, reverse("learning:models", args=[project.pk]))
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("tbody")).to_contain_text("Live", timeout=60_000)
    assert not serious_faults(page)

    page.get_by_role("link", name="Try it").click()
    page.get_by_label("Titles, one a line").fill(f"🔥 <b> {TRAINING[-1]}")
    page.get_by_role("button", name="Parse").click()
    expect(page.locator("#answer h2")).to_have_text("Parsed by version 1")
    expect(page.locator("#answer p")).to_contain_text("<")
    expect(page.locator("#answer mark").last).to_contain_text(f"{TRAINING[-1].split()[-1]}BN")

    page.get_by_role("link", name="Versions").click()
    page.get_by_role("link", name="Version 1", exact=True).click()
    assert not serious_faults(page)
    page.get_by_role("button", name="Roll back").click()
    expect(page.get_by_role("button", name="Promote")).to_be_visible()
    assert project.versions.get().state == "rolled_back"
