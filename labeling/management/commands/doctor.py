from dataclasses import asdict
from typing import Any

from annexa.commands import AnnexaCommand, Outcome
from annexa.progress import Progress


class Command(AnnexaCommand):
    help = "Check the system's programs, the database, and the stored files against it."

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        from labeling.doctor import examine

        found = examine(progress)
        lines = [*(f"Problem: {text}" for text in found.problems), *(f"Note: {text}" for text in found.notes)]
        if not found.problems:
            lines.append("The programs, the database and the files are in order.")
        return Outcome("\n".join(lines), asdict(found), failed=bool(found.problems))
