from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from annexa.commands import AnnexaCommand, Outcome
from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import Progress
from annexa.upgrade import prepare_database
from ingest.demo.register import MOST_FILINGS, Register


class Command(AnnexaCommand):
    help = "Invent filings with their true answers: as PDFs in a folder, or already read in a project."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("count", type=_count, help="how many filings")
        where = parser.add_mutually_exclusive_group(required=True)
        where.add_argument("--output", type=Path, metavar="FOLDER", help="write PDFs, gold.jsonl and metadata.csv here")
        where.add_argument("--load", type=Path, metavar="GOLD", help="fill the project; write the answers to this file")
        parser.add_argument("--project", default="default", metavar="NAME", help="with --load (default: default)")
        parser.add_argument("--seed", type=int, default=1, help="another seed gives other templates (default: 1)")
        parser.add_argument(
            "--templates", type=_count, metavar="N", help="N well-filled ones, not a register's long tail"
        )
        parser.add_argument("--scans", type=_count_or_zero, metavar="N", help="how many are scanned (default: 2%%)")

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        from ingest.demo.filings import write_filings
        from ingest.demo.loading import load_filings

        register = Register(options["count"], options["seed"], options["templates"], options["scans"])
        try:
            if folder := options["output"]:
                if folder.exists() and any(folder.iterdir()):
                    raise Refusal(f"{folder} is not empty. Name a new folder.")
                write_filings(register, folder, progress)
                then = f"annexa ingest {folder / 'documents'} --metadata {folder / 'metadata.csv'}"
            else:
                prepare_database()
                project, _ = Project.objects.get_or_create(name=options["project"])
                load_filings(project, register, options["load"], progress)
                then = f"annexa cluster --project {project.name}"
        except OSError as error:
            raise Refusal(f"Cannot write {error.filename}: {error.strerror}.") from error
        templates = len({entry.template for entry in register.entries()})
        summary = f"Invented {register.count:,} filings from {templates:,} templates. Next: {then}"
        return Outcome(summary, {"generated": register.count, "templates": templates})


def _count_or_zero(text: str) -> int:
    return 0 if text == "0" else _count(text)


def _count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= MOST_FILINGS:
        raise ArgumentTypeError(f"give a whole number up to {MOST_FILINGS:,}")
    return int(text)
