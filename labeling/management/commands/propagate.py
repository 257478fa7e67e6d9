from typing import Any

from annexa.commands import Outcome, ProjectCommand
from annexa.models import Project
from annexa.progress import Progress


class Command(ProjectCommand):
    help = "Label every document from the ones that people have labelled."
    job = ("labeling.propagation.runs.propagate_project", "Propagating across the project", "long")

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        from labeling.propagation.runs import propagate_project

        counts = propagate_project(project, progress)
        if not counts["sources"]:
            return Outcome("No document has labels yet. Label one in 'annexa serve', or run 'annexa import'.", counts)
        summary = (
            "Propagated {propagated:,} labels and suggested {suggested:,} more. Documents learnt from: {sources:,}."
        )
        return Outcome(summary.format(**counts), counts)
