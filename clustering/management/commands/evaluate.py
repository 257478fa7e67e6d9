from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annexa.commands import Outcome, ProjectCommand
from annexa.errors import Refusal
from annexa.jobs import clusters_changed
from annexa.models import Project
from annexa.progress import Progress
from clustering.models import Level
from clustering.settings import THRESHOLDS, ClusteringSettings


class Command(ProjectCommand):
    help = "Score the algorithm's own clusters against the ground truth."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--truth",
            type=Path,
            metavar="FILE",
            help="a table of document, cluster and subcluster (default: what reviewers have confirmed)",
        )
        parser.add_argument("--sweep", action="store_true", help="also try other thresholds")
        parser.add_argument("--apply", action="store_true", help="sweep, keep the best thresholds and rebuild")

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        from clustering.evaluation import NO_TRUTH, evaluate, sweep
        from clustering.ground_truth import confirmed_truth, read_truth_file
        from clustering.runs import cluster_project

        file = read_truth_file(project, options["truth"]) if options["truth"] else None
        truth = file.truth if file else confirmed_truth(project)
        if not any(truth.values()):
            raise Refusal(f"{NO_TRUTH} Or score against one with --truth FILE.")
        figures: dict[str, Any] = {"unmatched": file.unmatched if file else []}
        lines = [file.warning] if file and file.unmatched else []
        if options["sweep"] or options["apply"]:
            figures["sweep"] = result = sweep(project, progress, truth)
            for name, curve in result["curves"].items():
                lines.append(
                    f"Overlap by {name}: " + ", ".join(f"{p['threshold']:.2f} {p['overlap']:.3f}" for p in curve)
                )
            lines.append("Best: " + " ".join(f"--{name} {result['best'][name]}" for name in THRESHOLDS))
            if options["apply"]:
                project.store_settings(ClusteringSettings(**result["best"]))
                cluster_project(project, progress, rebuild=True)
                clusters_changed(project)
        if not (scores := evaluate(truth)):
            raise Refusal("None of the ground truth's documents has been clustered yet. Run 'annexa cluster' first.")
        lines.append(f"{'Level':<12} Documents    True   Found  Overlap   Rand    ARI  Purity")
        for level, s in scores.items():
            figures[level] = asdict(s)
            lines.append(
                f"{Level(level).label:<12}{s.documents:>10,}{s.true_groups:>8,}{s.found_groups:>8,}"
                f"{s.overlap:>9.3f}{s.rand:>7.3f}{s.ari:>7.3f}{s.purity:>8.3f}"
            )
        return Outcome("\n".join(lines), figures, some_refused=bool(figures["unmatched"]))
