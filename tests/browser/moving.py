"""Going from page to page. Playwright can type into a page before its scripts have run."""

import re


def open_section(page, name):
    tabs = page.get_by_role("navigation", name="Project")
    tabs.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def choose_files(page, files):
    """Upload files on the import page, and wait for their preview."""
    page.get_by_label("Files to import").set_input_files(files)
    page.wait_for_url(re.compile(r"/imports/\d+/$"))
