"""What must hold on every screen, checked on all of them."""

import os

import pytest

from crowd import workers
from tests.browser.axe import serious_faults
from tests.routes import furnish, screens

SIDEWAYS = "document.documentElement.scrollWidth > document.documentElement.clientWidth"


@pytest.mark.parametrize(
    ("fixture", "scheme"), [("project", "light"), ("page_project", "dark")], ids=["titles", "pages"]
)
def test_screens_are_accessible_fit_a_phone_and_keep_text_as_text(
    fixture, scheme, request, ada, ana, ben, visit
):
    project = request.getfixturevalue(fixture)
    ada.is_superuser = True
    ada.save()
    pages = dict(screens(project, furnish(project, ada, ana, ben)))
    page = visit(ada, "/", color_scheme=scheme)
    pages |= {"home": "/", "account": "/account/", "people": "/people/", "api-docs": "/api/docs/"}
    pages["crowd:work"] = workers.invite(project, "Pat")[1]
    faults = []
    for name, url in pages.items():
        page.set_viewport_size({"width": 1280, "height": 800})
        response = page.goto(url)
        if (
            response.status != 200
            or "default-src 'self'" not in response.headers["content-security-policy"]
        ):
            faults.append((name, response.status))
        if name in ("label", "edit-item"):
            page.wait_for_selector("#stage[data-item]")
        faults += [(name, fault) for fault in serious_faults(page)]
        if page.locator("#hostile").count():
            faults.append((name, "users' text became markup"))
        keep_picture(page, f"{fixture}-{name}-wide")
        page.set_viewport_size({"width": 375, "height": 700})
        if page.evaluate(SIDEWAYS):
            faults.append((name, "scrolls sideways on a phone"))
        keep_picture(page, f"{fixture}-{name}-narrow")
    assert not faults, "\n".join(map(str, faults))


def keep_picture(page, name):
    """Set SCREENSHOTS to a folder, to look at the screens."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name.replace(':', '-')}.png", full_page=True)
