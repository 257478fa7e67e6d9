"""Propagation's accuracy and time against plain alignment, from the same labelled documents, and its calibration.

    python -m benchmarks.propagation SET [--budget 50] [--draws 0] [--home FOLDER]

SET has documents/ and gold.jsonl; `annexa generate N --output SET` makes one. The first run labels the documents that
`annexa select` picks, and each further draw random ones. A label is right if its type and its tokens are.
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

from annexa.progress import silent
from benchmarks.harness import annexa, empty_home, enter_home
from benchmarks.selection import Trials
from ingest.masking import mask_words

Labels = dict[int, set[tuple[str, int, int]]]
CONFIDENCE_BANDS = (0.99, 0.95, 0.9, 0.7, 0.5, 0)
NEAREST = 3


@contextmanager
def read_set(folder: Path, home: Path | None) -> Iterator[Trials]:
    with empty_home() as scratch:
        if not home:
            annexa(scratch, "ingest", folder / "documents")
        annexa(home or scratch, "cluster")
        enter_home(home or scratch)
        yield Trials(folder / "gold.jsonl")


def align(trials: Trials, picks: list[int]) -> Labels:
    """The alternative: difflib against the nearest labelled documents, copying each label between its neighbours."""
    masked = {pk: mask_words(reading.words) for pk, reading in trials.readings.items()}
    pairs = {pk: set(pairwise(words)) for pk, words in masked.items()}
    found: Labels = {}
    for pk in masked.keys() - set(picks):
        found[pk], taken = set(), set[int]()
        nearest = sorted(picks, key=lambda pick: -len(pairs[pk] & pairs[pick]) / (len(pairs[pk] | pairs[pick]) + 1))
        for pick in nearest[:NEAREST]:
            blocks = SequenceMatcher(None, masked[pick], masked[pk], autojunk=False).get_matching_blocks()
            moved = {a + step: b + step for a, b, size in blocks for step in range(size)}
            moved |= {-1: -1, len(masked[pick]): len(masked[pk])}
            for name, start, end in sorted(trials.truth[pick]):
                tokens = range(moved[start - 1] + 1, moved[end]) if start - 1 in moved and end in moved else range(0)
                if 0 < len(tokens) <= 2 * (end - start) + 3 and taken.isdisjoint(tokens):
                    taken.update(tokens)
                    found[pk].add((name, tokens.start, tokens.stop))
    return found


def verdict(trials: Trials, pk: int, label: tuple[str, int, int]) -> bool | None:
    """None for a further mention of a value that the gold file labels in only some of its places."""
    unmarked = {(one["label"], one["text"]) for one in trials.gold[trials.names[pk]].get("unmarked", [])}
    return label in trials.truth[pk] or (
        None if (label[0], trials.readings[pk].text(*label[1:])) in unmarked else False
    )


def score(trials: Trials, found: Labels) -> dict[str, float]:
    verdicts = Counter(verdict(trials, pk, label) for pk, labels in found.items() for label in labels)
    right, given, true = verdicts[True], verdicts[True] + verdicts[False], sum(len(trials.truth[pk]) for pk in found)
    figures = {"precision": right / max(given, 1), "recall": right / true, "f1": 2 * right / (given + true)}
    return {name: round(value, 4) for name, value in figures.items()}


def compare(trials: Trials, picks: list[int]) -> dict[str, object]:
    from labeling.lookup import knowledge_of
    from labeling.propagation.runs import propagate_project

    with trials.labelled(picks):
        started = time.process_time()
        propagate_project(trials.project, silent)
        seconds = time.process_time() - started
        ours = score(trials, trials.labels(knowledge_of(trials.project, trials.names.keys() - set(picks))))
        types = dict(trials.project.entity_types.values_list("pk", "name"))
        bands: dict[float, list[tuple[float, bool]]] = {least: [] for least in CONFIDENCE_BANDS}
        for pk, known in knowledge_of(trials.project, trials.names.keys() - set(picks)).items():
            for span in (*known.labels, *known.suggestions):
                if (right := verdict(trials, pk, (types[span.type_id], span.start, span.end))) is not None:
                    bands[next(least for least in bands if span.confidence >= least)].append((span.confidence, right))
    started = time.process_time()
    theirs = score(trials, align(trials, picks))
    their_seconds = time.process_time() - started
    return {
        "propagation": ours | {"cpu_seconds": round(seconds, 1)},
        "alignment": theirs | {"cpu_seconds": round(their_seconds, 1)},
        "errors_against_alignment": round((1 - ours["f1"]) / (1 - theirs["f1"]), 3),
        "speed_against_alignment": round(their_seconds / seconds, 1),
        "count_confidence_and_precision_by_band": {
            least: [len(rows), *(round(sum(column) / len(rows), 3) for column in zip(*rows, strict=True))]
            for least, rows in bands.items()
            if rows
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--budget", type=int, default=50, help="documents that people label")
    parser.add_argument("--draws", type=int, default=0, help="further runs, with random picks")
    parser.add_argument("--home", type=Path, help="a home that holds the set already, unlabelled")
    options = parser.parse_args()
    with read_set(options.set, options.home) as trials:
        from labeling.selection.queue import select_documents

        runs = {"selected": select_documents(trials.project, silent, options.budget).document_ids}
        runs |= {
            f"random {n}": random.Random(n).sample(list(trials.names), options.budget) for n in range(options.draws)
        }
        for name, picks in runs.items():
            print(json.dumps({"picks": name} | compare(trials, picks)), flush=True)


if __name__ == "__main__":
    main()
