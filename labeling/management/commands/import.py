from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annexa.commands import Outcome, ProjectCommand
from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import Progress

MOST_LINES_SHOWN = 50


class Command(ProjectCommand):
    help = "Load labels from Annexa JSON Lines or Label Studio's JSON, as a person's."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="remove the documents' present labels of the file's types (by default they stay, and win)",
        )

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        from labeling.export.importing.loading import import_labels
        from labeling.selection.queue import refresh_queue

        try:
            file = Path(options["file"]).open("rb")  # noqa: SIM115
        except OSError as error:
            raise Refusal(f"Cannot read {options['file']}: {error.strerror}.") from error
        with file:
            if not file.seekable():
                raise Refusal("An import reads its file twice, so it cannot take a pipe. Save it as a file.")
            report = import_labels(project, progress, file, replace=options["replace"])
        if report["changed"]:
            # No worker may be running, and 'annexa status' reads the coverage from the queue.
            refresh_queue(project, progress)
        lines = [f"Imported {report['labels']:,} labels on {report['imported']:,} documents."]
        if report["imported"] and not report["changed"]:
            lines.append("The project had all of them already.")
        if report["new_types"]:
            lines.append(f"New entity types: {', '.join(report['new_types'])}.")
        for title, rows in (("Note", report["notes"]), ("Refused", report["refused"])):
            for row in rows[:MOST_LINES_SHOWN]:
                place = ", ".join(filter(None, [row["line"] and f"line {row['line']}", row["document"]]))
                lines.append(": ".join(filter(None, [title, place, row["reason"]])))
            if len(rows) > MOST_LINES_SHOWN:
                lines.append(f"... and {len(rows) - MOST_LINES_SHOWN:,} more, which --json lists.")
        return Outcome("\n".join(lines), report, some_refused=bool(report["refused"]))
