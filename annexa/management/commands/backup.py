from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from annexa.backups import back_up
from annexa.commands import AnnexaCommand, Outcome
from annexa.progress import Progress


class Command(AnnexaCommand):
    help = "Write all projects, accounts and files to one ZIP file, while people go on working."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, nargs="?", default=Path(), help="a new file, or a folder to put one in")

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        target = options["path"]
        if target.is_dir():
            target /= f"annexa-{timezone.now():%Y%m%d-%H%M%S}.zip"
        files = back_up(target, progress)
        return Outcome(f"Wrote the database and {files:,} files to {target}", {"path": str(target), "files": files})
