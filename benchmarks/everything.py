"""`make bench`: every command, page and API endpoint at three sizes of invented register, as Markdown tables."""

import argparse
import csv
import json
import math
import shutil
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from benchmarks.harness import Cost, annexa, empty_home, measure

SIZES = [100, 3800, 38455]
SEED = 4711
LABELLED_SHARE = 0.05
# Reading PDFs and drawing page images cost the same for each document, so a sample of them tells their time.
MOST_PDFS = 1000
PICTURED_FORMATS = ["layoutlm", "label-studio"]


def run_commands(folder: Path, size: int) -> Iterator[tuple[str, Cost]]:
    home, gold, output = folder / "home", folder / "gold.jsonl", folder / "output"
    budget, pdfs = math.ceil(size * LABELLED_SHARE), min(size, MOST_PDFS)
    yield "--help", annexa(home, "--help")
    yield "generate --load", annexa(home, "generate", size, "--seed", SEED, "--load", gold)
    yield "cluster", annexa(home, "cluster")
    yield "cluster --rebuild", annexa(home, "cluster", "--rebuild")
    yield "evaluate", annexa(home, "evaluate", "--truth", write_truth(gold))
    yield "select --budget 5%", (selected := annexa(home, "select", "--budget", budget, "--json"))
    labels = write_labels(gold, set(json.loads(selected.output)["documents"]))
    yield "import", annexa(home, "import", labels)
    yield "select, with 5% labelled", annexa(home, "select", "--budget", budget)
    yield "propagate", annexa(home, "propagate")
    yield "status", annexa(home, "status")
    output.mkdir()
    for name in ["jsonl", "conll", "spacy", "huggingface", "csv", "xlsx"]:
        target = output / (f"labels.{name}" if name in ("jsonl", "csv", "xlsx") else name)
        yield f"export {name}", annexa(home, "export", "--format", name, "--output", target)
    yield "doctor", annexa(home, "doctor")
    yield "backup", annexa(home, "backup", output / "backup.zip")
    yield "restore", annexa(output / "restored", "restore", output / "backup.zip")
    if size <= MOST_PDFS * 4:
        annexa(home, "generate", pdfs, "--seed", SEED, "--scans", 0, "--output", output / "pdfs")
        yield f"ingest, at most {MOST_PDFS:,} PDFs", annexa(output / "read", "ingest", output / "pdfs/documents")
        yield "outline, one PDF", annexa(home, "outline", min((output / "pdfs/documents").iterdir()))
    for name in PICTURED_FORMATS if size == min(SIZES) else ():
        yield f"export {name}", annexa(home, "export", "--format", name, "--output", output / name)
    shutil.rmtree(output)


def write_truth(gold: Path) -> Path:
    with gold.open() as lines, (path := gold.with_name("truth.csv")).open("w", newline="") as table:
        rows = ([answer["document"], answer["template"], answer["author"]] for answer in map(json.loads, lines))
        csv.writer(table).writerows([["document", "cluster", "subcluster"], *rows])
    return path


def write_labels(gold: Path, names: set[str]) -> Path:
    with gold.open() as lines, (path := gold.with_name("labels.jsonl")).open("w") as chosen:
        chosen.writelines(line for line in lines if json.loads(line)["document"] in names)
    return path


def measure_size(folder: Path, size: int) -> dict[str, Any]:
    """What a kept folder holds already is not measured again."""
    commands, pages = folder / "commands.json", folder / "pages.json"
    if not commands.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        costs = {}
        for name, cost in run_commands(folder, size):
            print(f"{size:,}: {name} took {cost.seconds:.1f} s and {cost.megabytes:.0f} MB", file=sys.stderr)
            costs[name] = {"seconds": cost.seconds, "megabytes": cost.megabytes}
        commands.write_text(json.dumps(costs))
    if not pages.exists():
        pages.write_text(measure(sys.executable, "-m", "benchmarks.pages", folder / "home").output)
    return {"commands": json.loads(commands.read_text()), "pages": json.loads(pages.read_text())}


def print_table(title: str, by_size: dict[int, dict[str, Any]], cell: str, time_key: str) -> None:
    """Growth is the time at the largest size over that at the one before."""
    print(f"\n| {title} |", *(f"{size:,} |" for size in by_size), "Growth |")
    print("|---" * (len(by_size) + 2) + "|")
    for name in dict.fromkeys(name for figures in by_size.values() for name in figures):
        row = [figures.get(name) for figures in by_size.values()]
        growth = f"{row[-1][time_key] / row[-2][time_key]:.1f}×" if len(row) > 1 and all(row[-2:]) else "–"
        print(f"| `{name}` |", *(f"{cell.format(**found) if found else '–'} |" for found in row), growth, "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the installations and their figures here")
    options = parser.parse_args()
    with nullcontext(options.keep) if options.keep else empty_home() as folder:
        figures = {size: measure_size(folder / str(size), size) for size in options.sizes}
    commands, pages = ({size: found[part] for size, found in figures.items()} for part in ("commands", "pages"))
    print_table("Command", commands, "{seconds:.1f} s, {megabytes:.0f} MB", "seconds")
    print_table("Request: p95 (queries)", pages, "{p95_ms:.0f} ms ({queries})", "p95_ms")


if __name__ == "__main__":
    main()
