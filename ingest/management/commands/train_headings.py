from argparse import ArgumentParser
from pathlib import Path
from statistics import mean
from typing import Any

from annexa.commands import AnnexaCommand, Outcome
from annexa.errors import Refusal
from annexa.progress import Progress


class Command(AnnexaCommand):
    help = "Train the heading detector on PDFs with bookmarks, or on gold files."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a PDF, a gold.jsonl, or a folder")
        parser.add_argument("--output", required=True, type=Path, metavar="FILE", help="where to write the model")
        parser.add_argument("--pages", type=int, default=40, metavar="N", help="read N pages a file (default: 40)")
        parser.add_argument("--validate", action="store_true", help="also score each family with a model that lacks it")

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        from ingest.headings.corpus import list_sources, read_sources
        from ingest.headings.training import make_example, train, validate

        output = options["output"]
        if output.is_dir() or not output.parent.is_dir():
            raise Refusal(f"Cannot write the model to {output}. Name a file in a folder that exists.")
        sources, used, refused = list_sources(options["paths"]), {}, []
        for done, (source, filing, truth, refusal) in enumerate(read_sources(sources, options["pages"]), 1):
            if filing and (example := make_example(filing, truth, source.family)):
                used[source.path] = example
            else:
                reason = refusal or "Most of its true headings are not printed on their pages."
                refused.append({"document": str(source.path), "reason": reason})
                self.stderr.write(f"Left out {source.path}: {reason}")
            progress(done, len(sources), "Reading")
        examples = [used[source.path] for source in sources if source.path in used]
        if all(example.is_heading[example.known].all() for example in examples):
            raise Refusal("There is nothing to learn from. Give PDFs whose bookmarks name headings in their text.")
        train(examples).save(output)
        headings = sum(int(example.is_heading.sum()) for example in examples)
        figures: dict[str, Any] = {"documents": len(examples), "headings": headings, "refused": refused}
        lines = [f"Trained on {headings:,} headings in {len(examples):,} documents. Set ANNEXA_HEADING_MODEL={output}"]
        if options["validate"]:
            scores = validate(examples)
            figures["families"] = {family: score._asdict() for family, score in scores.items()}
            rows = [*scores.items(), ("mean", map(mean, zip(*scores.values(), strict=True)))]
            lines += ["title F1   toc  family", *(f"{f1:8.3f} {toc:5.3f}  {family}" for family, (f1, toc) in rows)]
        return Outcome("\n".join(lines), figures, some_refused=bool(refused))
