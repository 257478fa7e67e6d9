import re
from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from annexa.commands import Outcome, ProjectCommand
from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import Progress
from labeling.export.options import DEFAULT_SHARES, FORMATS, SOURCES, ExportOptions

WRONG_CALL = 2


def percentages(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d+([/,:]\d+){2}", text):
        raise ArgumentTypeError("give three percentages, such as 80/10/10")
    return tuple(map(int, re.findall(r"\d+", text)))


class Command(ProjectCommand):
    help = "Export the labels, with a report."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", required=True, choices=FORMATS)
        parser.add_argument("--output", required=True, type=Path, metavar="PATH", help="a file, a folder or a .zip")
        add = parser.add_argument_group("filters").add_argument
        several: dict[str, Any] = {"action": "extend", "nargs": "+"}
        add("--source", choices=SOURCES, help="propagated labels too (default), only people's, or only the audit's")
        add("--least-confidence", type=float, metavar="0..1", help="weaker propagated labels count as unknown")
        add("--types", metavar="NAME", help="only these entity types", **several)
        add("--leave-out", metavar="NAME", help="all entity types but these", **several)
        add("--languages", metavar="CODE", help="only documents in these languages, such as fr de", **several)
        add("--clusters", type=int, metavar="ID", help="only documents of these clusters", **several)
        add = parser.add_argument_group("train, dev and test").add_argument
        add(
            "--split",
            type=percentages,
            nargs="?",
            const=DEFAULT_SHARES,
            metavar="80/10/10",
            help="the default for a folder of a training format",
        )
        add("--no-split", dest="split", action="store_const", const=())
        add("--seed", type=int, help="another seed draws other sides (default: 0)")
        add("--propagated-in-test", action="store_true", help="let dev and test hold propagated labels too")
        add = parser.add_argument_group("formats").add_argument
        add("--cap", type=int, metavar="N", help="keep at most N copies of near-identical sentences in train")
        add("--max-tokens", type=int, metavar="N", help=f"of a passage (default: {ExportOptions.max_tokens})")
        add("--wide", action="store_true", help="csv and xlsx: one row a document, one column a type")
        add("--image-url", metavar="PREFIX", help="label-studio: what stands before each image's path")

    def run_on(self, project: Project, progress: Progress, options: dict[str, Any]) -> Outcome:
        from labeling.export.report import describe
        from labeling.export.runs import export_project, propagation_is_behind

        given = {field.name: options[field.name] for field in fields(ExportOptions) if options[field.name] is not None}
        try:
            chosen = ExportOptions(**given)
        except Refusal as refusal:
            raise CommandError(str(refusal), returncode=WRONG_CALL) from refusal
        report = export_project(project, progress, chosen, Path(options["output"]))
        if report["labels"] and chosen.source == "all" and propagation_is_behind(project):
            self.stderr.write("The latest changes have not been propagated. Run 'annexa propagate', and export again.")
        return Outcome(describe(report), report)
