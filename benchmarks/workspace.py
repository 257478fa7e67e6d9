"""Times the annotator's workspace in Chromium, against `annexa serve` with its workers.

    python -m benchmarks.workspace [LONG.pdf]

All times are taken inside the page, from the key's or the navigation's own time stamp.
"""

import argparse
import io
import os
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader, PdfWriter

from benchmarks.harness import annexa, empty_home, enter_home, percentile
from ingest.demo.filings import InventedFiling
from ingest.demo.register import Register
from tests.chromium import launch_chromium
from tests.installation import Installation

LONG_PAGES = 85
FINISHES = 10
LABELS = 100
OPENINGS = 3
# The least that a person spends on a document, during which the next one's pages are fetched.
READING_MILLISECONDS = 3000

PROBES = """
const frame = () => new Promise(requestAnimationFrame);
const afterFrame = () => frame().then(() => new Promise((done) => setTimeout(done)));
window.pageShown = async (notIn) => {
  const shown = () => document.getElementById("workspace")?.dataset.document !== notIn
    && document.querySelector('.sheet[data-image="shown"]');
  while (!shown()) await frame();
  await afterFrame();
  return performance.now();
};
window.nextKey = (measure) => {
  window.measured = new Promise((done) => addEventListener("keydown", (key) => done(measure(key)), { once: true }));
};
window.timeFinish = () => nextKey(async (key) =>
  (await pageShown(document.getElementById("workspace").dataset.document)) - key.timeStamp);
window.timeLabel = () => {
  const marks = () => document.querySelectorAll('.mark[data-status="own"]').length;
  const before = marks();
  const state = document.getElementById("save-state");
  nextKey(async (key) => {
    const saved = new Promise((done) => new MutationObserver(
      () => state.dataset.state === "saved" && done(performance.now())).observe(state, { attributes: true }));
    let frames = 0;
    do { await frame(); frames++; } while (marks() === before);
    return { frames, drawn: performance.now() - key.timeStamp, saved: (await saved) - key.timeStamp };
  });
};
window.timeScroll = async (pixelsAFrame) => {
  const stage = document.getElementById("stage");
  const gaps = [];
  for (let last = await frame(); gaps.length < 400; ) {
    stage.scrollTop += pixelsAFrame;
    const now = await frame();
    gaps.push(now - last);
    last = now;
  }
  return gaps;
};
"""


def write_documents(home: Path, long: bytes | None) -> None:
    register = Register(30, templates=3, scans=0)
    pdfs = [InventedFiling(register, index).pdf() for index in range(register.count)]
    for folder in ("queue", "long"):
        (home / folder).mkdir()
    for index, pdf in enumerate(pdfs):
        (home / "queue" / register.name(index)).write_bytes(pdf)
    if not long:
        joined, file = PdfWriter(), io.BytesIO()
        for page in [page for pdf in pdfs for page in PdfReader(io.BytesIO(pdf)).pages][:LONG_PAGES]:
            joined.add_page(page)
        joined.write(file)
        long = file.getvalue()
    (home / "long" / "long.pdf").write_bytes(long)


def time_labels(page: Page, count: int) -> list[dict[str, float]]:
    """Labels word after word from the keyboard."""
    found = []
    for _ in range(count):
        for _ in range(3):
            page.keyboard.press("ArrowRight")
        page.wait_for_timeout(50)
        page.evaluate("timeLabel()")
        page.keyboard.press("p")
        found.append(page.evaluate("measured"))
    return found


def time_finish(page: Page) -> float:
    page.wait_for_timeout(READING_MILLISECONDS)
    page.keyboard.press("Control+Enter")
    page.wait_for_timeout(200)
    page.evaluate("timeFinish()")
    page.keyboard.press("Enter")
    return page.evaluate("measured")


def report(name: str, milliseconds: list[float]) -> None:
    figures = median(milliseconds), percentile(milliseconds, 0.95), len(milliseconds)
    print("{:<52} median {:6.1f} ms   p95 {:6.1f} ms   n={}".format(name, *figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("long", type=Path, nargs="?", metavar="LONG.pdf")
    long = parser.parse_args().long
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with empty_home() as home:
        write_documents(home, long.read_bytes() if long else None)
        for name in ("queue", "long"):
            annexa(home, "ingest", home / name, "--project", name)
        enter_home(home)
        from django.contrib.auth.models import User
        from django.test import Client
        from django.urls import reverse

        from annexa.models import Job, Project
        from annexa.progress import silent
        from ingest.page_images import discard_images
        from labeling.annotation.entity_types import add_starter_types
        from labeling.workflow import follow_documents

        queue, long = (Project.objects.get(name=name) for name in ("queue", "long"))
        for project in (queue, long):
            add_starter_types(project)
        follow_documents(queue, silent)
        Job.objects.all().delete()
        document = long.documents.get()
        client = Client()
        client.force_login(User.objects.create_superuser("benchmark"))

        with Installation(home).serving() as server, sync_playwright() as playwright:
            browser = launch_chromium(playwright)

            def open_in_new_profile(path: str) -> tuple[Page, float]:
                context = browser.new_context(viewport={"width": 1366, "height": 768})
                context.add_cookies(
                    [{"name": n, "value": c.value, "url": server.url} for n, c in client.cookies.items()]
                )
                context.add_init_script(PROBES)
                page = context.new_page()
                page.goto(server.url + path, wait_until="commit")
                return page, page.evaluate("pageShown()")

            page, _ = open_in_new_profile(reverse("label-next", args=[queue.pk]))
            openings = []
            for _ in range(OPENINGS):
                page.wait_for_timeout(READING_MILLISECONDS)
                page.context.close()
                discard_images([document.pk])
                page, milliseconds = open_in_new_profile(reverse("workspace", args=[long.pk, document.pk]))
                openings.append(milliseconds)
            report(f"First page of {document.page_count}, nothing cached", openings)
            labels = time_labels(page, LABELS)
            report("Key to the frame that draws the label", [each["drawn"] for each in labels])
            print(f"  in the first frame after the key: {sum(each['frames'] == 1 for each in labels)} of {LABELS}")
            report("Key to saved", [each["saved"] for each in labels])
            report("Between frames, scrolling 2,400 pixels a second", page.evaluate("timeScroll(40)"))
            print(
                f"  elements in the page: {page.locator('*').count():,}, for {len(document.filing().reading):,} tokens"
            )
            page.context.close()

            page, _ = open_in_new_profile(reverse("label-next", args=[queue.pk]))
            report("Finish to the next document's page", [time_finish(page) for _ in range(FINISHES)])
            print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
