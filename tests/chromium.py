"""The system's Chromium, for tests and benchmarks."""

import os
import shutil

CANDIDATES = [
    "chromium",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
]


def launch_chromium(playwright):
    """Without a browser on the system, Playwright's own is used, which `make setup` fetches on Ubuntu."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CANDIDATES)), None)
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
