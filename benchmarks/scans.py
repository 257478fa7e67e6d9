"""Times `annexa ingest` on one long scan against one Tesseract pass at 300 dpi, and watches memory as files grow.

    python -m benchmarks.scans [SCAN.pdf [PACK]]

PACK is the language that Tesseract is told for its own pass (default: fra); Annexa has to find it out.
Without a scan, invented French filings are printed and scanned at 300 dpi.
"""

import argparse
import os
from pathlib import Path

import pypdfium2
from PIL import Image

from benchmarks.harness import annexa, empty_home, measure
from ingest.demo.filings import InventedFiling
from ingest.demo.register import Register
from ingest.readers.pool import usable_cores

PAGES = 24
FILE_COUNTS = (300, 2000)


def at_300_dpi(page: pypdfium2.PdfPage) -> Image.Image:
    return page.render(300 / 72, grayscale=True).to_pil().convert("L")


def write_scan(path: Path) -> None:
    register = Register(200, scans=0)
    images: list[Image.Image] = []
    for number in range(200):
        invented = InventedFiling(register, number)
        if invented.filing().language == "fr" and len(images) < PAGES:
            images += [
                at_300_dpi(page).convert("1", dither=Image.Dither.NONE)
                for page in pypdfium2.PdfDocument(invented.pdf())
            ]
    images[0].save(path, resolution=300, save_all=True, append_images=images[1:PAGES])


def compare_with_tesseract(scan: Path, pack: str) -> None:
    os.environ["OMP_THREAD_LIMIT"] = "1"
    with empty_home() as home:
        annexa(home, "status")
        start_up = annexa(home, "status")
        ours = annexa(home, "ingest", scan)
        pages, tesseract = pypdfium2.PdfDocument(scan), 0.0
        for page in pages:
            # Drawing the page is not counted against Tesseract.
            at_300_dpi(page).save(home / "page.pgm")
            tesseract += measure("tesseract", home / "page.pgm", "-", "-l", pack, "--dpi", 300, "tsv").cpu_seconds
    print(f"{len(pages)} pages; CPU seconds a page:")
    print(f"  Tesseract at 300 dpi  {tesseract / len(pages):.2f}")
    print(f"  annexa ingest         {ours.cpu_seconds / len(pages):.2f}, {ours.cpu_seconds / tesseract:.2f} times that")
    busy = (ours.cpu_seconds - start_up.cpu_seconds) / (ours.seconds - start_up.seconds)
    print(f"Once started, it kept {busy:.1f} of {usable_cores()} cores busy")


def watch_memory(scratch: Path) -> None:
    for count in FILE_COUNTS:
        annexa(scratch, "generate", count, "--scans", 0, "--output", scratch / str(count))
        with empty_home() as home:
            cost = annexa(home, "ingest", scratch / str(count) / "documents")
        print(f"{count:,} digital files: the largest process peaked at {cost.megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan", type=Path, nargs="?")
    parser.add_argument("pack", nargs="?", default="fra")
    options = parser.parse_args()
    if options.scan:
        compare_with_tesseract(options.scan, options.pack)
    else:
        with empty_home() as scratch:
            write_scan(scratch / "scan.pdf")
            compare_with_tesseract(scratch / "scan.pdf", "fra")
            watch_memory(scratch)


if __name__ == "__main__":
    main()
