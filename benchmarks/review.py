"""How long a reviewer waits for the grid while accepting 500 values, in Chromium against `annexa serve`.

    python -m benchmarks.review SET [--budget 15] [--values 500] [--home FOLDER]

SET has documents/ and gold.jsonl. The script takes no time to look, so no crop is fetched ahead: the worst case.
"""

import argparse
import json
import shutil
import time
from http import HTTPStatus
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, Response, sync_playwright

from benchmarks.export import label_selected
from benchmarks.harness import annexa, empty_home
from tests.chromium import launch_chromium
from tests.installation import Installation

SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("benchmark"))
print(*next((name, cookie.value) for name, cookie in client.cookies.items()))
"""
SHOWN = "JSON.parse(document.getElementById('grid-data').textContent).members.map((group) => group.length)"


def accept_values(page: Page, wanted: int) -> dict[str, float]:
    """A screen's wait runs from the key to the next screen with all its crops."""
    values, cards, waits, refused = 0, 0, [], []

    def reload_if_refused(response: Response) -> None:
        # A pass in the background may withdraw a value that is on the screen.
        if response.status == HTTPStatus.CONFLICT:
            refused.append(len(waits))
            page.evaluate("location.reload()")

    page.on("response", reload_if_refused)
    while values < wanted and ((groups := page.evaluate(SHOWN)) or page.get_by_text("Go on to").count()):
        started = time.perf_counter()
        with page.expect_navigation():
            page.keyboard.press("Shift+A" if groups else "n")
        if len(waits) not in refused:
            values, cards = values + sum(groups), cards + len(groups)
        waits.append(time.perf_counter() - started)
    seconds = {"seconds_waited": round(sum(waits), 1), "median_seconds_a_screen": round(median(waits), 2)}
    return {"values": values, "cards": cards, "screens": len(waits), "screens_refused": len(refused)} | seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--budget", type=int, default=15)
    parser.add_argument("--values", type=int, default=500)
    parser.add_argument("--home", type=Path, help="a home that holds the set already, unlabelled; it is copied")
    options = parser.parse_args()
    with empty_home() as home, sync_playwright() as playwright:
        if options.home:
            shutil.copytree(options.home, home, dirs_exist_ok=True)
        else:
            annexa(home, "ingest", options.set / "documents")
        label_selected(home, options.set / "gold.jsonl", options.budget)
        installation = Installation(home)
        name, value = installation.shell(SIGN_IN).split()
        with installation.serving() as server:
            page = launch_chromium(playwright).new_page(viewport={"width": 1366, "height": 768})
            page.context.add_cookies([{"name": name, "value": value, "url": server.url}])
            page.goto(f"{server.url}/p/1/review/")
            print(json.dumps(accept_values(page, options.values)))


if __name__ == "__main__":
    main()
