from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from annexa.commands import Outcome, ProjectCommand
from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import Progress
from ingest.readers.settings import LANGUAGE_NAMES, ReadingSettings

WRONG_CALL = 2
MOST_LISTED = 20


def existing_path(text: str) -> Path:
    if not (text and Path(text).exists()):
        raise ArgumentTypeError(f"there is no file or folder '{text}'")
    return Path(text)


def language_codes(text: str) -> tuple[str, ...]:
    codes = tuple(dict.fromkeys(text.lower().replace(",", " ").split()))
    if not codes or not set(codes) <= set(LANGUAGE_NAMES):
        raise ArgumentTypeError(f"choose among {', '.join(LANGUAGE_NAMES)}")
    return codes


class Command(ProjectCommand):
    help = "Read files, folders and ZIPs into a project. A second run does only what is missing."
    creates_project = True

    def add_options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="*", type=existing_path, metavar="PATH", help="a PDF, TIFF, PNG, JPEG, ZIP or folder")
        add(
            "--metadata", type=existing_path, metavar="FILE", help="a table of document, company_id, company_name, year"
        )
        add("--languages", type=language_codes, metavar="fr,de,en", help="set the languages of the project's filings")
        add("--retry", action="store_true", help="also read what still waits, and try all refused files again")

    def handle(self, *args: Any, **options: Any) -> None:
        if not (options["paths"] or options["metadata"] or options["retry"] or options["languages"]):
            raise CommandError("Name the files, folders or ZIPs to read.", returncode=WRONG_CALL)
        super().handle(*args, **options)

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        from annexa.running import as_job
        from ingest.intake import READING_JOB, READING_TITLE, retry, take_in, take_in_table
        from ingest.report import report_on
        from ingest.sources import files_at
        from ingest.waiting import HEAD_START, read_waiting

        rows = self.table_rows(options["metadata"]) if options["metadata"] else []
        if options["languages"]:
            project.store_settings(replace(project.settings_for(ReadingSettings), languages=options["languages"]))
        files = files_at(options["paths"], leave_out=settings.HOME)
        with as_job(project, READING_JOB, READING_TITLE, "reading", progress) as progress:
            receipt = take_in(project, islice(files, HEAD_START), queue=False)

            def add_the_rest() -> None:
                take_in(project, files, progress, queue=False, receipt=receipt)
                if rows:
                    take_in_table(project, rows, receipt)
                if options["retry"]:
                    receipt.document_ids.update(project.documents.refused().values_list("pk", flat=True))
                    retry(project, project.documents.all(), queue=False)
                receipt.document_ids.update(project.documents.waiting().values_list("pk", flat=True))

            read_waiting(project, progress, add_the_rest)
        if options["paths"] and not (receipt.document_ids or receipt.table_rows):
            raise Refusal(f"There is no file to read in {', '.join(map(str, options['paths']))}.")
        report = report_on(project, receipt)
        return Outcome(summary(report), report, some_refused=bool(report["refused"]))

    def table_rows(self, path: Path) -> list[Any]:
        from ingest.metadata.table import read_table

        try:
            return read_table(path.read_bytes())
        except OSError as error:
            raise Refusal(f"{path} cannot be opened: {error.strerror}.") from error
        except Refusal as refusal:
            raise Refusal(f"{path}: {refusal}") from refusal


def summary(report: dict[str, Any]) -> str:
    lines = [f"Documents read: {report['ingested']:,}."]
    if report["already_read"]:
        lines.append(f"Read before: {report['already_read']:,}.")
    if report["metadata_rows"]:
        lines.append(f"Rows of metadata: {report['metadata_rows']:,}.")
    for key, title, wording in (
        ("ignored", "Ignored, since they cannot be filings", "{0}"),
        ("duplicates", "Duplicates", "{0[document]}: the same as {0[same_as]}"),
        ("unmatched_rows", "Rows of metadata without a document", "{0[document]}: {0[reason]}"),
        ("refused", "Refused", "{0[document]}: {0[reason]}"),
    ):
        if entries := report[key]:
            shown = entries if key == "refused" else entries[:MOST_LISTED]
            lines += [f"{title}: {len(entries):,}.", *("  " + wording.format(entry) for entry in shown)]
            lines += ["  ... (--json lists them all)"] * (len(shown) < len(entries))
    if report["ingested"]:
        lines.append("Next: annexa cluster")
    return "\n".join(lines)
