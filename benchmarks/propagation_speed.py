"""Times propagation in a register of invented filings of which 5% are labelled.

python -m benchmarks.propagation_speed [--documents 38455 | --home FOLDER]

A home that is given must hold gold.jsonl, as `annexa generate --load` writes it. It is prepared on first use.
"""

import argparse
import json
import sys
import time
from pathlib import Path

from benchmarks.harness import annexa, empty_home, enter_home

LABELLED_SHARE = 0.05


def prepare(home: Path, documents: int) -> None:
    gold, labels = home / "gold.jsonl", home / "labels.jsonl"
    if not gold.exists():
        annexa(home, "generate", documents, "--load", gold)
    if not labels.exists():
        lines = gold.read_text().splitlines()
        annexa(home, "cluster")
        chosen = annexa(home, "select", "--budget", round(LABELLED_SHARE * len(lines)), "--json").output
        names = set(json.loads(chosen)["documents"])
        labels.write_text("".join(f"{line}\n" for line in lines if json.loads(line)["document"] in names))
        annexa(home, "import", labels)


def time_a_finish(home: Path) -> dict[str, float]:
    """Finish one more document of the largest cluster, as a person would who accepts what is filled in."""
    enter_home(home)
    from django.db.models import Count

    from annexa.models import Project
    from annexa.progress import silent
    from clustering.models import Cluster
    from labeling.annotation.lifecycle import finish_document
    from labeling.propagation.runs import propagate_from

    project = Project.objects.get()
    cluster = Cluster.objects.annotate(members=Count("placements")).latest("members")
    document = project.documents.filter(placement__cluster=cluster, annotations=None).earliest("pk")
    started = time.perf_counter()
    finish_document(project, None, document)
    finished, cpu = time.perf_counter(), time.process_time()
    propagate_from(project, silent, document.pk)
    return {
        "cluster_size": cluster.members,
        "annotator_waits_seconds": round(finished - started, 3),
        "cluster_seconds": round(time.perf_counter() - finished, 2),
        "cluster_cpu_seconds": round(time.process_time() - cpu, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=38_455)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--only", choices=["pass", "finish"])
    options = parser.parse_args()
    with empty_home() as scratch:
        home = options.home or scratch
        prepare(home, options.documents)
        figures = {}
        if options.only != "finish":
            cost = annexa(home, "propagate", "--json")
            costs = {"pass_seconds": cost.seconds, "pass_cpu_seconds": cost.cpu_seconds, "megabytes": cost.megabytes}
            figures |= json.loads(cost.output) | {name: round(value, 1) for name, value in costs.items()}
        if options.only != "pass":
            figures |= time_a_finish(home)
        json.dump(figures, sys.stdout)
        print()


if __name__ == "__main__":
    main()
