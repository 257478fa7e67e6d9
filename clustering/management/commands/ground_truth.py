from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annexa.commands import Outcome, ProjectCommand
from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import Progress


class Command(ProjectCommand):
    help = "Export or import the confirmed clusters and sub-clusters as CSV."

    def add_options(self, parser: ArgumentParser) -> None:
        way = parser.add_mutually_exclusive_group(required=True)
        way.add_argument("--export", type=Path, metavar="FILE", help="write document, cluster and subcluster")
        way.add_argument("--import", type=Path, metavar="FILE", help="confirm the groups of such a table")

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        from clustering.ground_truth import import_truth, read_truth_file, write_truth

        if path := options["export"]:
            try:
                with path.open("w", encoding="utf-8-sig", newline="") as output:
                    count = write_truth(project, output)
            except OSError as error:
                raise Refusal(f"{path} cannot be written: {error.strerror}.") from error
            return Outcome(f"Wrote {count:,} confirmed documents to {path}.", {"documents": count})
        file = read_truth_file(project, options["import"])
        import_truth(project, None, file)
        summary = f"Confirmed {len(file.documents):,} documents. {file.warning}".strip()
        return Outcome(summary, {"documents": len(file.documents), "unmatched": file.unmatched}, bool(file.unmatched))
