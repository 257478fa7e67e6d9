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

import orjson

from benchmarks.harness import enter_home

Places = Mapping[int, tuple[int, int]]
APPENDED_SHARE = 0.1


def agreement(appended: Places, rebuilt: Places, new: set[int], depth: int) -> float:
    """The share of the new documents that both runs put with mostly the same older ones, or with none."""

    def older(places: Places) -> dict[Hashable, set[int]]:
        groups = defaultdict(set)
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
    from clustering.finding import Arrival, Finding, arrivals_among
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

    def run(title: str, *rounds: list[Arrival], latest_first: bool = False, **switches: bool) -> Places:
        started = time.process_time()
        finding = Finding(features, ClusteringSettings(latest_first=latest_first), phases=Phases(**switches))
        for some in rounds:
            finding.add(some)
        seconds = time.process_time() - started
        scores = score_levels(truth, {arrival.pk: finding.found.get(arrival.pk) for arrival in arrivals})
        cells = (f"{s.found_groups} | {s.overlap:.3f} | {s.ari:.3f} | {s.purity:.3f}" for s in scores.values())
        print(f"| {title} | {' | '.join(cells)} | {seconds:.1f} s |", flush=True)
        return finding.found

    print("| Run | then for templates, and for authors: groups | overlap | ARI | purity | and CPU time |")
    rebuilt = run("All four phases", arrivals)
    run("Without cleaning (II)", arrivals, cleaning=False)
    run("Without merging (III)", arrivals, merging=False)
    run("Without sub-clustering (IV)", arrivals, subclustering=False)
    new = {arrival.pk for arrival in Random(1).sample(arrivals, int(APPENDED_SHARE * len(arrivals)))}
    appended = run("A tenth appended", *([a for a in arrivals if (a.pk in new) == late] for late in (False, True)))
    print("Appended where a rebuild puts them:", *(f"{agreement(appended, rebuilt, new, d):.1%}" for d in (1, 2)))

    latest = {arrival.company_id: arrival.pk for arrival in sorted(arrivals, key=lambda arrival: arrival.year or 0)}
    if earlier := [(a.pk, latest[a.company_id]) for a in arrivals if a.company_id and latest[a.company_id] != a.pk]:
        found, authors = run("Latest filings first", arrivals, latest_first=True), truth["subcluster"]
        counts = Counter((found.get(a) == found.get(b), authors.get(a) == authors.get(b)) for a, b in earlier)
        print(
            f"Of {len(earlier):,} earlier filings, {counts[True, True] + counts[True, False]:,} joined the sub-cluster "
            f"of their company's latest ({counts[True, False]:,} wrongly). Of the others, {counts[False, False]:,} "
            f"are by another author and {counts[False, True]:,} by the same."
        )


if __name__ == "__main__":
    main()
