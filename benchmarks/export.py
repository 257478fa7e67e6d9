"""How fast each format is written, and in how much memory.

    python -m benchmarks.export [--documents 38455 | --home FOLDER] [--formats jsonl conll spacy]

Without --home, it generates a register, labels the documents that selection picks, and propagates.
"""

import argparse
import json
import time
from itertools import islice
from pathlib import Path

from benchmarks.harness import annexa, empty_home
from labeling.export.options import FORMATS

PEER_DOCUMENTS = 500


def label_selected(home: Path, gold: Path, budget: int) -> None:
    annexa(home, "cluster", "--rebuild")
    chosen = set(json.loads(annexa(home, "select", "--budget", budget, "--json").output)["documents"])
    import_gold(home, gold, chosen)
    annexa(home, "propagate")


def import_gold(home: Path, gold: Path, names: set[str]) -> None:
    with gold.open(encoding="utf-8") as lines, (home / "labels.jsonl").open("w") as labels:
        for truth in map(json.loads, lines):
            if truth["document"] in names:
                print(json.dumps({key: truth[key] for key in ("document", "entities")}), file=labels)
    annexa(home, "import", home / "labels.jsonl")


def plain_spacy_rate(jsonl: Path) -> float:
    """Documents a CPU second for the conversion that spaCy's manual shows, with no database to read."""
    import spacy
    from spacy.tokens import DocBin

    nlp, docs = spacy.blank("xx"), DocBin()
    with jsonl.open(encoding="utf-8") as lines:
        records = list(map(json.loads, islice(lines, PEER_DOCUMENTS)))
    started = time.process_time()
    for record in records:
        doc = nlp(record["text"])
        spans = (doc.char_span(one["start"], one["end"], one["label"]) for one in record["entities"])
        doc.ents = spacy.util.filter_spans(filter(None, spans))
        docs.add(doc)
    docs.to_bytes()
    return len(records) / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=38_455)
    parser.add_argument("--home", type=Path, help="a home whose default project has been propagated")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=["jsonl", "conll", "spacy"])
    options = parser.parse_args()
    with empty_home() as scratch:
        home = options.home or scratch
        if not options.home:
            annexa(home, "generate", options.documents, "--load", scratch / "gold.jsonl")
            label_selected(home, scratch / "gold.jsonl", max(options.documents // 20, 1))
        documents = json.loads(annexa(home, "status", "--json").output)["documents"]
        for name in options.formats:
            output = scratch / f"out-{name}"
            # Without a split, since dev and test would leave out their propagated labels.
            cost = annexa(home, "export", "--format", name, "--output", output, "--no-split", "--json")
            figures = {
                "format": name,
                "documents": documents,
                "labels": json.loads(cost.output)["labels"],
                "documents_a_second": round(documents / cost.seconds),
                "documents_a_cpu_second": round(documents / cost.cpu_seconds),
                "megabytes": round(cost.megabytes),
            }
            print(json.dumps(figures), flush=True)
        # Last, because a child process starts with its parent's peak of memory.
        if {"jsonl", "spacy"} <= set(options.formats):
            rate = plain_spacy_rate(scratch / "out-jsonl")
            print(json.dumps({"format": "spaCy's own Doc and DocBin.add", "documents_a_cpu_second": round(rate)}))


if __name__ == "__main__":
    main()
