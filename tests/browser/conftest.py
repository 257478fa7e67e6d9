import pytest
from playwright.sync_api import expect, sync_playwright

from tests.chromium import launch_chromium

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        yield browser
        browser.close()


@pytest.fixture
def console_errors():
    """A test that provokes errors on purpose checks this list and then clears it."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def new_page(browser, console_errors):
    """Opens a laptop-sized page with cookies of its own."""
    contexts = []

    def open_page(base_url, **options):
        context = browser.new_context(**{"base_url": base_url, "viewport": {"width": 1366, "height": 768}} | options)
        contexts.append(context)
        context.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
        context.on("weberror", lambda error: console_errors.append(str(error.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page_of(live_server, transactional_db, new_page, client_of, settings):
    """Opens a page on the test server, signed in as a user. No worker runs: call `tests.samples.run_jobs`."""

    def open_page(user, **options):
        page = new_page(live_server.url, **options)
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client_of(user).cookies[name].value, "url": live_server.url}])
        return page

    return open_page
