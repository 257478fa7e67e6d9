"""The system's Chromium, for tests and benchmarks. Run as a module, it fetches Playwright's where there is none."""

import os
import shutil
import subprocess
import sys

CANDIDATES = [
    "chromium",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
]


def system_chromium():
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CANDIDATES)), None)


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=system_chromium(), args=["--disable-gpu", "--disable-quic"])


if __name__ == "__main__" and not system_chromium():
    print("Installing Playwright's Chromium and the libraries that it needs, unless they are there")
    subprocess.run([sys.executable, "-m", "playwright", "install", "--with-deps", "chromium"], check=True)
