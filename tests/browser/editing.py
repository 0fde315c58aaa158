"""Driving the editors as a person would."""

from django.urls import reverse
from playwright.sync_api import expect


def open_editor(visit, user, project, **options):
    page = visit(user, reverse("label", args=[project.pk]), **options)
    page.wait_for_selector("#stage[data-item]")
    return page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def expect_item(page, item):
    expect(page.locator("#stage")).to_have_attribute("data-item", str(item.pk))


def expect_saved(page):
    expect(page.locator("#save-status")).to_have_text("Saved")


def word(page, text):
    return page.locator("#stage .unit").get_by_text(text, exact=True)


def terms(page):
    """The terms on screen, as "words/TYPE"."""
    return page.locator("#stage mark").evaluate_all(
        """marks => marks.map(mark => {
            const [tag, ...words] = mark.childNodes;
            return `${words.map(node => node.textContent).join("")}/${tag.firstChild.textContent}`;
        })"""
    )


def stored(item):
    """The item's label in the database, in the form of `terms`."""
    item.refresh_from_db()
    return [f"{item.text[s['start'] : s['end']]}/{s['label']}" for s in item.label.value["spans"]]


def guesses(text, *rows):
    """A model's spans, from rows of (words, type, confidence)."""
    return [
        {"start": text.index(w), "end": text.index(w) + len(w), "label": code, "confidence": share}
        for w, code, share in rows
    ]
