import gc
from argparse import ArgumentParser, BooleanOptionalAction
from dataclasses import asdict, replace
from typing import Any

from annexa.commands import Outcome, ProjectCommand
from annexa.jobs import clusters_changed
from annexa.models import Project
from annexa.progress import Progress
from clustering.overview import overview_of
from clustering.settings import ClusteringSettings


class Command(ProjectCommand):
    help = "Group the documents by template and author. Later calls append the new documents."
    job = ("labeling.workflow.follow_documents", "Clustering", "long")

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rebuild", action="store_true", help="start afresh; reviewers' decisions still hold")
        settings = parser.add_argument_group("settings, which the project keeps")
        settings.add_argument("--join", type=float, metavar="χ", help="least similarity of a document to its cluster")
        settings.add_argument("--merge", type=float, metavar="χ", help="least similarity of two clusters that merge")
        settings.add_argument("--author", type=float, metavar="χ", help="least similarity within a sub-cluster")
        settings.add_argument(
            "--latest-first",
            action=BooleanOptionalAction,
            help="cluster each company's latest filing first, then append its earlier ones",
        )

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        from clustering.runs import cluster_project

        # A run makes tuples by the hundred thousand and no cycles. Collecting took a fifth of an append.
        gc.freeze()
        gc.set_threshold(100_000)
        settings = project.settings_for(ClusteringSettings)
        if given := {name: options[name] for name in asdict(settings) if options[name] is not None}:
            project.store_settings(replace(settings, **given))
        counts = cluster_project(project, progress, options["rebuild"])
        clusters_changed(project)
        overview = overview_of(project)
        summary = (
            f"{overview.documents:,} documents: {counts['clusters']:,} clusters ({overview.alone:,} of one document), "
            f"{counts['subclusters']:,} sub-clusters, {counts['set_aside']:,} set aside."
        )
        return Outcome(summary, asdict(overview) | counts)
