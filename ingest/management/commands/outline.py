import json
import logging
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annexa.commands import AnnexaCommand, Outcome
from annexa.errors import Refusal
from annexa.progress import Progress

if TYPE_CHECKING:
    from ingest.reading import Filing


class Command(AnnexaCommand):
    help = "Print the headings of files, one JSON line a file. Needs no project."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--fintoc", type=Path, metavar="FOLDER", help="also write NAME.fintoc4.json files here")
        parser.add_argument("--bookmarks", type=Path, metavar="FOLDER", help="also write bookmarked copies here")

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        from ingest.headings.model import current_model
        from ingest.headings.outlines import outline_of
        from ingest.headings.signals.choice import chosen_signals
        from ingest.readers.pool import Task, read_files

        files: list[Path] = options["files"]
        # pypdf warns of flaws that it gets past, without saying in which file.
        logging.getLogger("pypdf").setLevel(logging.ERROR)
        current_model()
        chosen_signals()
        _prepare_folders(files, options["fintoc"], options["bookmarks"])
        refusals = {
            place: "It is a folder. Name the files in it." if file.is_dir() else "There is no such file."
            for place, file in enumerate(files)
            if not file.is_file()
        }
        tasks, found = [Task(place, file) for place, file in enumerate(files) if place not in refusals], {}
        for done, outcome in enumerate(read_files(tasks), 1):
            file = files[outcome.key]
            if not outcome.refusal:
                headings = [entry._asdict() for entry in outline_of(outcome.result)]
                found[outcome.key] = {"document": file.name, "headings": headings}
            if refusal := outcome.refusal or _write_files(file, outcome.result, options):
                refusals[outcome.key] = refusal
            progress(done, len(tasks), "Reading")
        documents = [found[place] for place in sorted(found)]
        refused = [{"document": files[place].name, "reason": refusals[place]} for place in sorted(refusals)]
        for row in refused:
            self.stderr.write("{document}: {reason}".format_map(row))
        lines = "\n".join(json.dumps(document, ensure_ascii=False) for document in documents)
        return Outcome(lines, {"documents": documents, "refused": refused}, some_refused=bool(refused))


def _prepare_folders(files: list[Path], fintoc: Path | None, bookmarks: Path | None) -> None:
    (name, count), *_ = Counter(file.name for file in files).most_common(1)
    if count > 1 and (fintoc or bookmarks):
        raise Refusal(f"Several files are named {name}, so their results would overwrite each other.")
    originals = {_identity(file) for file in files} - {None}
    if bookmarks and any(_identity(bookmarks / file.name) in originals for file in files):
        raise Refusal(f"The copies in {bookmarks} would replace their originals. Name another folder.")
    for folder in filter(None, (fintoc, bookmarks)):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Refusal(f"Cannot make the folder {folder}: {error.strerror}.") from error


def _identity(path: Path) -> tuple[int, int] | None:
    """The same through a link, or another case of a folder's name."""
    return (path.stat().st_dev, path.stat().st_ino) if path.is_file() else None


def _write_files(file: Path, filing: "Filing", options: dict[str, Any]) -> str:
    """Returns why a file could not be written, if one could not."""
    from ingest.headings.outlines import as_fintoc, outline_of, write_bookmarked

    try:
        if options["fintoc"]:
            entries = json.dumps(as_fintoc(outline_of(filing)), ensure_ascii=False, indent=2)
            (options["fintoc"] / f"{file.name}.fintoc4.json").write_text(entries, "utf-8")
        if options["bookmarks"]:
            write_bookmarked(file, filing, options["bookmarks"] / file.name)
    except OSError as error:
        return f"Cannot write {error.filename}: {error.strerror}."
    except Refusal as refusal:
        return str(refusal)
    return ""
