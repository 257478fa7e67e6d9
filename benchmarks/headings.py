"""The heading detector's accuracy and cost: python -m benchmarks.headings [FOLDER]

The folder holds documents/ and gold.jsonl, or PDFs with bookmarks. Without one, 200 filings are invented.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from ingest.demo.filings import write_filings
from ingest.demo.register import Register
from ingest.headings.corpus import list_sources, read_sources
from ingest.headings.detect import find_headings
from ingest.headings.model import current_model
from ingest.headings.outlines import outline_of
from ingest.headings.scoring import score_outline
from ingest.readers.settings import MAX_PAGES


def report(folder: Path) -> None:
    known = [(filing, truth) for _, filing, truth, _ in read_sources(list_sources([folder]), MAX_PAGES) if filing]
    scores = defaultdict(list)
    for filing, truth in known:
        scanned = 2 * sum(page.source == "ocr" for page in filing.reading.pages) >= len(filing.page_kinds)
        for group in ("all", "scanned" if scanned else "digital"):
            scores[group].append(score_outline(truth, outline_of(filing)))
    for group, found in sorted(scores.items()):
        f1, toc = map(mean, zip(*found, strict=True))
        print(f"{group}: {len(found)} documents, title F1 {f1:.3f}, toc {toc:.3f}")
    current_model()
    started = time.process_time()
    for filing, _ in known:
        find_headings(filing.reading, filing.page_kinds)
    seconds, pages = time.process_time() - started, sum(len(filing.page_kinds) for filing, _ in known)
    print(f"{1000 * seconds / pages:.2f} ms of CPU a page, over {pages:,} pages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    if given := parser.parse_args().folder:
        report(given)
        return
    with TemporaryDirectory() as folder:
        write_filings(Register(200, seed=31, templates=200), Path(folder))
        report(Path(folder))


if __name__ == "__main__":
    main()
