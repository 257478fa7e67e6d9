from argparse import ArgumentParser
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING, Any

from annexa.commands import AnnexaCommand, Outcome
from annexa.errors import Refusal
from annexa.progress import Progress
from ingest.headings.signals.choice import BERT, PRETRAINED_BERT, VISION, variable_of

if TYPE_CHECKING:
    from ingest.headings.signals.training import SignalTraining
    from ingest.headings.training import Example

_BLOCKS = 100


class Command(AnnexaCommand):
    help = "Train the heading detector, or one of its neural signals, on PDFs with bookmarks or on gold files."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a PDF, a gold.jsonl, or a folder")
        parser.add_argument("--output", required=True, type=Path, help="the model's file, or a signal's folder")
        parser.add_argument("--pages", type=int, default=40, metavar="N", help="read N pages a file (default: 40)")
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--validate", action="store_true", help="also score each family with a model that lacks it")
        either.add_argument("--signal", choices=(BERT, VISION), help="train this signal instead of the detector")
        signal = parser.add_argument_group("with --signal")
        signal.add_argument("--base", help=f"a BERT's folder or name (default: {PRETRAINED_BERT}), or an ONNX file")
        signal.add_argument("--blocks", type=int, metavar="N", help=f"use about N blocks a file (default: {_BLOCKS})")
        signal.add_argument("--layers", type=int, metavar="N", help="tune BERT's top N layers (default: 2; GPU: all)")

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        from ingest.headings.corpus import list_sources, read_sources
        from ingest.headings.training import NOTHING_TO_LEARN, make_example

        _check(options)
        sources, used, refused = list_sources(options["paths"]), {}, []
        signal = _prepare_signal(options) if options["signal"] else None
        for done, (source, filing, truth, refusal) in enumerate(read_sources(sources, options["pages"]), 1):
            if filing and (example := make_example(filing, truth, source.family)):
                used[source.path] = example
            else:
                reason = refusal or "Most of its true headings are not printed on their pages."
                refused.append({"document": str(source.path), "reason": reason})
                self.stderr.write(f"Left out {source.path}: {reason}")
            progress(done, len(sources), "Reading")
        if not (documents := {source.path: used[source.path] for source in sources if source.path in used}):
            raise Refusal(NOTHING_TO_LEARN)
        try:
            outcome = _train_signal(signal, documents, options, progress) if signal else _train(documents, options)
        except OSError as error:
            raise Refusal(f"Cannot write the model to {options['output']}: {error.strerror}.") from error
        outcome.figures |= {"documents": len(documents), "refused": refused}
        outcome.some_refused = bool(refused)
        return outcome


def _check(options: dict[str, Any]) -> None:
    for name in ("pages", "blocks", "layers"):
        if options[name] is not None and options[name] < 1:
            raise Refusal(f"--{name} must be 1 or more.")
    if not options["signal"] and (options["base"] or options["blocks"]):
        raise Refusal("--base and --blocks go with --signal.")
    if options["layers"] and options["signal"] != BERT:
        raise Refusal(f"--layers goes with --signal {BERT}.")
    output = options["output"]
    if not options["signal"] and (output.is_dir() or not output.parent.is_dir()):
        raise Refusal(f"Cannot write the model to {output}. Name a file in a folder that exists.")
    if any(output.resolve() == Path(given).resolve() for given in (*options["paths"], options["base"]) if given):
        raise Refusal(f"The model would overwrite {output}, which it is made from. Name another --output.")


def _prepare_signal(options: dict[str, Any]) -> "SignalTraining":
    from ingest.headings.signals.training import SignalTraining

    training = SignalTraining(options["signal"], options["base"], options["layers"])
    try:
        options["output"].mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Cannot make the folder {options['output']}: {error.strerror}.") from error
    return training


def _train(documents: dict[Path, "Example"], options: dict[str, Any]) -> Outcome:
    from ingest.headings.training import train, validate

    examples, output = list(documents.values()), options["output"].absolute()
    train(examples).save(output)
    headings = sum(int(example.is_heading.sum()) for example in examples)
    figures: dict[str, Any] = {"headings": headings}
    lines = [f"Trained on {headings:,} headings in {len(examples):,} documents. Set ANNEXA_HEADING_MODEL={output}"]
    if options["validate"]:
        scores = validate(examples)
        figures["families"] = {family: score._asdict() for family, score in scores.items()}
        rows = [*scores.items(), ("mean", map(mean, zip(*scores.values(), strict=True)))]
        lines += ["title F1   toc  family", *(f"{f1:8.3f} {toc:5.3f}  {family}" for family, (f1, toc) in rows)]
    return Outcome("\n".join(lines), figures)


def _train_signal(
    training: "SignalTraining", documents: dict[Path, "Example"], options: dict[str, Any], progress: Progress
) -> Outcome:
    worth = training.run(documents, options["blocks"] or _BLOCKS, options["output"], progress)
    lines = [
        f"Trained on {len(documents):,} documents. Set {variable_of(options['signal'])}={options['output'].absolute()}",
        f"On {worth.blocks:,} blocks of families that were held out:",
        "         without   with",
        "F1        {:6.3f} {:6.3f}".format(*worth.f1),
        "log loss  {:6.4f} {:6.4f}".format(*worth.log_loss),
    ]
    return Outcome("\n".join(lines), worth._asdict())
