from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annexa.commands import AnnexaCommand, Outcome
from annexa.processes.supervisor import supervise
from annexa.progress import Progress


class Command(AnnexaCommand):
    help = "Do background jobs, without a web server."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue", action="append", choices=settings.QUEUES, help="only this queue; may be repeated"
        )

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        queues = sorted(set(options["queue"] or settings.QUEUES))
        self.stderr.write(f"Working on: {', '.join(queues)}", style_func=str)
        supervise(queues)
        return Outcome("Stopped.")
