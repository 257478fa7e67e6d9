from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annexa.backups import restore
from annexa.commands import AnnexaCommand, Outcome
from annexa.progress import Progress


class Command(AnnexaCommand):
    help = "Bring a backup back into an empty installation."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a file that 'annexa backup' wrote")

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        files = restore(options["path"], progress)
        return Outcome(f"Restored the database and {files:,} files. 'annexa serve' starts the site.", {"files": files})
