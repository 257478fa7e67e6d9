"""The heading detector alone, with each neural signal, and with both: python -m benchmarks.heading_signals FOLDER

The folder holds documents/ and gold.jsonl. ANNEXA_HEADING_BERT and ANNEXA_HEADING_VISION name the signals. Speeds are
from CPU time on one thread, and include reading the pages but not loading the networks.
"""

import os
import time
from argparse import ArgumentParser
from itertools import combinations
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import pypdfium2
from PIL import Image, ImageFilter

from ingest.headings.corpus import Known, Source, list_sources
from ingest.headings.detect import find_headings
from ingest.headings.outlines import outline_of
from ingest.headings.scoring import score_outline
from ingest.readers.filing import read_filing
from ingest.readers.settings import ReadingSettings
from ingest.reading import Filing

_DPI = 200


def as_scan(source: Source, folder: Path) -> Source:
    """Grey, a little blurred and askew, and without its text layer."""
    with pypdfium2.PdfDocument(source.path) as document:
        pages = [page.render(_DPI / 72, grayscale=True).to_pil().convert("L") for page in document]
    pages = [
        page.rotate(0.4, Image.Resampling.BILINEAR, fillcolor=255).filter(ImageFilter.BoxBlur(0.5)) for page in pages
    ]
    scan = folder / source.path.name
    pages[0].save(scan, save_all=True, append_images=pages[1:], resolution=_DPI, quality=60)
    return source._replace(path=scan)


def page_count(source: Source) -> int:
    with pypdfium2.PdfDocument(source.path) as document:
        return len(document)


def read(sources: list[Source]) -> tuple[list[Known], float]:
    """With the seconds of CPU that it took, Tesseract's included."""
    settings, started = ReadingSettings(heading_signals=False), sum(os.times()[:4])
    known = [Known(source, read_filing(source.path, settings), source.truth or []) for source in sources]
    return known, sum(os.times()[:4]) - started


def compare(known: list[Known], reading_seconds: float) -> None:
    from ingest.headings.signals.choice import chosen_signals
    from ingest.headings.signals.consulting import consult, load_signal

    shifts, seconds = {}, {}
    for choice in chosen_signals():
        load_signal(choice)
        started = time.process_time()
        shifts[choice.name] = [consult([choice], source.path, filing) for source, filing, *_ in known]
        seconds[choice.name] = time.process_time() - started
    pages = sum(len(each.filing.page_kinds) for each in known)
    print(f"{len(known)} documents, {pages} pages\ntitle F1   toc  pages/s")
    for names in (names for count in range(len(shifts) + 1) for names in combinations(shifts, count)):
        scores = []
        for place, (_, filing, truth, _) in enumerate(known):
            headings = find_headings(filing.reading, filing.page_kinds, sum(shifts[name][place] for name in names))
            scores.append(score_outline(truth, outline_of(Filing(filing.reading, (), headings))))
        f1, toc = map(mean, zip(*scores, strict=True))
        speed = pages / (reading_seconds + sum(seconds[name] for name in names))
        print(f"{f1:8.3f} {toc:5.3f} {speed:8.2f}  {' and '.join(names) or 'default'}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--longest", type=int, metavar="PAGES", help="leave out longer documents")
    parser.add_argument("--as-scans", action="store_true", help="turn the documents into scans first")
    options = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}
    sources = [each for each in list_sources([options.folder]) if page_count(each) <= (options.longest or 10**6)]
    with TemporaryDirectory() as folder:
        compare(*read([as_scan(source, Path(folder)) for source in sources] if options.as_scans else sources))


if __name__ == "__main__":
    main()
