from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from annexa.commands import Outcome, ProjectCommand
from annexa.models import Project
from annexa.progress import Progress


def document_count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"'{text}' is not a number of documents")
    return int(text)


class Command(ProjectCommand):
    help = "Pick the documents to label next."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--budget",
            type=document_count,
            metavar="N",
            help="pick the best N across all clusters (default: as many as each cluster needs)",
        )

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        from labeling.selection.queue import select_documents

        budget = options["budget"]
        choice = select_documents(project, progress, budget)
        name_of = dict(project.documents.values_list("pk", "name"))
        names = [name_of[pk] for pk in choice.document_ids if pk in name_of]
        if budget is not None:
            verdict = f"{len(names)} to label, which brings coverage of the shared wording to {choice.coverage:.1%}."
        elif not project.clusters.exists():
            verdict = "There are no clusters to pick from. Run 'annexa cluster' first, or give --budget N."
        elif not names:
            verdict = "No cluster needs another document. --budget N picks across all clusters, by finer wording."
        else:
            verdict = f"{len(names)} to label, which brings coverage of the shared subtitles to {choice.coverage:.1%}."
        return Outcome("\n".join([*names, verdict]), {"documents": names, "coverage": round(choice.coverage, 4)})
