"""What all of Annexa's commands share: the home, --project, --json, progress and exit statuses."""

import json
from argparse import ArgumentParser
from dataclasses import dataclass, field
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from annexa.errors import Refusal, out_of_space
from annexa.models import Project
from annexa.progress import Cancelled, Progress
from annexa.projects import checked_name
from annexa.running import as_job
from annexa.terminal import TerminalProgress
from annexa.upgrade import prepare_database

FAILED = 1
SOME_INPUT_REFUSED = 3


@dataclass
class Outcome:
    summary: str
    figures: dict[str, Any] = field(default_factory=dict)  # printed in place of the summary with --json
    some_refused: bool = False
    failed: bool = False


class AnnexaCommand(BaseCommand):
    """Subclasses implement `add_options` and `run`."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }
    needs_database = True

    def add_options(self, parser: ArgumentParser) -> None:
        pass

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        raise NotImplementedError

    def add_arguments(self, parser: CommandParser) -> None:
        self.add_options(parser)
        parser.add_argument("--json", action="store_true", help="print the result as one JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            if self.needs_database:
                prepare_database()
            with TerminalProgress() as progress:
                outcome = self.run(progress, options)
        except Cancelled:
            raise CommandError("Someone cancelled this on the Jobs page.") from None
        except Exception as error:
            refusal = out_of_space(error) or error
            if isinstance(refusal, Refusal):
                raise CommandError(str(refusal)) from error
            raise
        printed = json.dumps(outcome.figures, ensure_ascii=False) if options["json"] else outcome.summary
        if printed:
            self.stdout.write(printed)
        if outcome.failed or outcome.some_refused:
            raise SystemExit(FAILED if outcome.failed else SOME_INPUT_REFUSED)


class ProjectCommand(AnnexaCommand):
    """Subclasses implement `add_options` and `run_on`."""

    creates_project = False
    # The function, title and queue of the job with which a worker completes this command's work if it is killed.
    job: tuple[str, str, str] | None = None

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        raise NotImplementedError

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--project", default="default", metavar="NAME", help="the project (default: default)")

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        name = checked_name(options["project"])
        if self.creates_project:
            project, _ = Project.objects.get_or_create(name=name)
        elif not (project := Project.objects.filter(name=name).first()):  # type: ignore[assignment]
            names = ", ".join(Project.objects.values_list("name", flat=True))
            remedy = f"The projects are: {names}." if names else "'annexa ingest PATH' creates it."
            raise Refusal(f"There is no project '{name}'. {remedy}")
        if self.job is None:
            return self.run_on(project, progress, options)
        with as_job(project, *self.job, shown=progress) as progress:
            return self.run_on(project, progress, options)
