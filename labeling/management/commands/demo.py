from argparse import ArgumentParser
from typing import Any

from django.urls import reverse

from annexa.commands import AnnexaCommand, Outcome
from annexa.processes.serving import add_address_options, listen, serve
from annexa.progress import Progress
from annexa.terminal import TerminalProgress


class Command(AnnexaCommand):
    help = "Make a project of invented filings, and serve it."

    def add_options(self, parser: ArgumentParser) -> None:
        add_address_options(parser)

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        from labeling.demo import demo_project

        # First, so that a port in use is reported before the wait.
        listener = listen(options["host"], options["port"])
        self.stderr.write("Preparing the demo: 150 invented filings, one of them labelled.", style_func=str)
        with TerminalProgress() as preparing:
            project = demo_project(preparing)
        serve(listener, options["host"], path=reverse("home", args=[project.pk]))
        return Outcome("Stopped.")
