from dataclasses import asdict
from typing import Any

from annexa.commands import Outcome, ProjectCommand
from annexa.models import Job, Project
from annexa.progress import Progress
from labeling.overview.counts import count_project
from labeling.workflow import next_step


class Command(ProjectCommand):
    help = "Show a project's counts and its next step."

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        if not Project.objects.exists():
            summary = (
                "There is no project yet.\nNext: 'annexa ingest PATH' reads your filings; 'annexa demo' makes some."
            )
            return Outcome(summary, {"documents": 0, "next_step": "ingest"})
        return super().run(progress, options)

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        counts = count_project(project)
        step = next_step(counts)
        failed = list(project.jobs.filter(state=Job.State.FAILED).values("title", "error"))
        lines = [
            f"Project      {project.name}",
            f"Documents    {counts.documents:,} read, {counts.waiting:,} waiting, {counts.refused:,} refused, "
            f"{counts.duplicates:,} duplicates",
            f"Clusters     {counts.clusters:,}, with {counts.unclustered:,} documents still to place",
            f"Labeling     {counts.finished:,} documents finished, {counts.labels:,} labels, "
            f"{counts.coverage:.0%} coverage",
            f"Propagation  {counts.propagated:,} labels, {counts.suggested:,} suggestions",
            *(f"Failed       {job['title']}: {job['error']}" for job in failed),
            f"Next         {step.title}: {step.command}",
        ]
        figures = {"project": project.name, **asdict(counts), "next_step": step.name, "failed_jobs": failed}
        return Outcome("\n".join(lines), figures)
