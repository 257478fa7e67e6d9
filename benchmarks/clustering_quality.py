"""Repeats the clustering paper's experiments on a home's documents, which it leaves as they are.

python -m benchmarks.clustering_quality HOME GOLD

GOLD has a JSON line for each document, with `document`, `template` and, where known, `author`.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from pathlib import Path
from random import Random
from statistics import fmean

import orjson

from benchmarks.harness import enter_home

Places = Mapping[int, tuple[int, int]]
FOLDS = 10
MOST_TURNS = 100
DOCUMENTS_IN_ALL_TURNS = 20_000


def agreement(appended: Places, rebuilt: Places, new: set[int], depth: int) -> float:
    """The share of the new documents that both runs put with mostly the same older ones, or with none."""

    def older(places: Places) -> dict[Hashable, set[int]]:
        groups: dict[Hashable, set[int]] = defaultdict(set)
        for pk in places.keys() - new:
            groups[places[pk][:depth]].add(pk)
        return groups

    one, other = older(appended), older(rebuilt)
    mates = [(one[appended[pk][:depth]], other[rebuilt[pk][:depth]]) for pk in new if pk in rebuilt]
    return sum(a == b or 2 * len(a & b) > len(a | b) for a, b in mates) / len(mates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("gold", type=Path)
    options = parser.parse_args()
    enter_home(options.home)
    from annexa.models import Project
    from clustering.engine import Phases
    from clustering.evaluation import score_levels
    from clustering.finding import Finding, arrivals_among
    from clustering.ground_truth import Truth
    from clustering.settings import ClusteringSettings
    from clustering.stored_features import FeatureStore

    documents = Project.objects.get(name="default").documents.read()
    ids, arrivals = dict(documents.values_list("name", "pk")), arrivals_among(documents)
    truth: Truth = {"cluster": {}, "subcluster": {}}
    with options.gold.open("rb") as lines:
        for line in map(orjson.loads, lines):
            for level, key in zip(truth, ("template", "author"), strict=True):
                if line.get(key) and line["document"] in ids:
                    truth[level][ids[line["document"]]] = line[key]
    features = FeatureStore().load(ids.values())

    def run(title: str, latest_first: bool = False, **switches: bool) -> Places:
        started = time.process_time()
        finding = Finding(features, ClusteringSettings(latest_first=latest_first), phases=Phases(**switches))
        finding.add(arrivals)
        seconds = time.process_time() - started
        scores = score_levels(truth, {arrival.pk: finding.found.get(arrival.pk) for arrival in arrivals})
        cells = (f"{s.found_groups} | {s.overlap:.3f} | {s.ari:.3f} | {s.purity:.3f}" for s in scores.values())
        print(f"| {title} | {' | '.join(cells)} | {seconds:.1f} s |", flush=True)
        return finding.found

    titles = (f"{level}s | Overlap | ARI | Purity" for level in truth if truth[level])
    print(f"| Run | {' | '.join(titles)} | CPU time |")
    rebuilt = run("All four phases")
    run("Without cleaning (II)", cleaning=False)
    run("Without merging (III)", merging=False)
    run("Without sub-clustering (IV)", subclustering=False)
    # On a small set, one tenth says too little, and so does one way of cutting it into tenths.
    shares = []
    for turn in range(max(1, min(MOST_TURNS, DOCUMENTS_IN_ALL_TURNS // len(arrivals)))):
        seed, fold = divmod(turn, FOLDS)
        new = {arrival.pk for arrival in Random(seed).sample(arrivals, len(arrivals))[fold::FOLDS]}
        finding = Finding(features, ClusteringSettings())
        for late in (False, True):
            finding.add([arrival for arrival in arrivals if (arrival.pk in new) == late], everyone=arrivals)
        shares.append([agreement(finding.found, rebuilt, new, depth) for depth in (1, 2)])
    clusters, subclusters = map(fmean, zip(*shares, strict=True))
    print(f"Of a tenth appended, {clusters:.1%} land in a rebuild's cluster and {subclusters:.1%} in its sub-cluster.")

    latest = {arrival.company_id: arrival.pk for arrival in sorted(arrivals, key=lambda arrival: arrival.year or 0)}
    if earlier := [(a.pk, latest[a.company_id]) for a in arrivals if a.company_id and latest[a.company_id] != a.pk]:
        found, authors = run("Latest filings first", latest_first=True), truth["subcluster"]
        counts = Counter((found.get(a) == found.get(b), authors.get(a) == authors.get(b)) for a, b in earlier)
        print(
            f"Of {len(earlier):,} earlier filings, {counts[True, True] + counts[True, False]:,} joined the sub-cluster "
            f"of their company's latest ({counts[True, False]:,} wrongly). Of the others, {counts[False, False]:,} "
            f"are by another author and {counts[False, True]:,} by the same."
        )


if __name__ == "__main__":
    main()
