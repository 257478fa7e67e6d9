"""Times the whole of `annexa ingest`, from an empty home, against one process of plain pdfplumber.

    python -m benchmarks.ingest [FOLDER]

The folder holds digital PDFs. Without one, invented filings of over 1,000 pages are generated.
"""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.harness import annexa, empty_home, measure

GENERATED = 350
PLAIN_PDFPLUMBER = """
import sys, pathlib, pdfplumber
pages = 0
for path in pathlib.Path(sys.argv[1]).rglob("*.pdf"):
    with pdfplumber.open(path) as pdf:
        for page in pdf.pages:
            page.extract_words()
            page.close()
            pages += 1
print(pages)
"""


def compare(folder: Path) -> None:
    with empty_home() as home:
        ours = annexa(home, "ingest", folder, "--json")
        again = annexa(home, "ingest", folder)
    plain = measure(sys.executable, "-c", PLAIN_PDFPLUMBER, folder)
    pages = int(plain.output)
    print(f"{json.loads(ours.output)['ingested']:,} documents, {pages:,} pages")
    for name, cost in (("pdfplumber", plain), ("annexa ingest", ours), ("a second run", again)):
        print(f"{name:15}{cost.seconds:7.1f} s{cost.cpu_seconds:7.1f} CPU s{cost.megabytes:6.0f} MB")
    print(f"annexa ingest is {plain.seconds / ours.seconds:.1f} times as fast, at {pages / ours.seconds:.0f} pages/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    if given := parser.parse_args().folder:
        compare(given)
    else:
        with empty_home() as scratch:
            annexa(scratch, "generate", GENERATED, "--scans", 0, "--output", scratch / "filings")
            compare(scratch / "filings" / "documents")


if __name__ == "__main__":
    main()
