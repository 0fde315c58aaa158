"""Real browsers on a live server. Run these apart from the rest: `pytest tests/browser`."""

import shutil

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    quiet = ["--disable-background-networking", "--disable-component-update"]
    return {**browser_type_launch_args, "executable_path": shutil.which("chromium"), "args": quiet}


@pytest.fixture
def visit(browser, live_server, as_user, settings):
    """`visit(ana, url)` opens a browser of her own, signed in; `visit(None, url)` a stranger's.

    The test fails if a page throws an error or breaks the Content-Security-Policy.
    """
    settings.SITE_URL = settings.PUBLIC_URL = live_server.url
    contexts, faults = [], []

    def open_page(user, url, **options):
        context = browser.new_context(base_url=live_server.url, **options)
        contexts.append(context)
        if user:
            session = as_user(user).cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
