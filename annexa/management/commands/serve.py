from argparse import ArgumentParser
from typing import Any

from annexa.commands import AnnexaCommand, Outcome
from annexa.processes.serving import add_address_options, listen, serve
from annexa.progress import Progress


class Command(AnnexaCommand):
    help = "Start the web server and the workers."

    def add_options(self, parser: ArgumentParser) -> None:
        add_address_options(parser)
        parser.add_argument("--no-workers", action="store_true", help="leave the jobs to 'annexa worker'")

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        serve(listen(options["host"], options["port"]), options["host"], with_workers=not options["no_workers"])
        return Outcome("Stopped.")
