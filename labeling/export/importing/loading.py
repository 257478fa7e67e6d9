"""Loads a file of labels into a project, as a person's work."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from django.contrib.auth.models import User
from django.db import transaction

from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import Progress
from ingest.models import Document, with_filings
from labeling import ranges
from labeling.annotation.carry_over import carry_labels_over
from labeling.annotation.changes import Work
from labeling.annotation.entity_types import create_type
from labeling.export.importing.label_studio import is_task, parse_task
from labeling.export.importing.merging import REPLACE_HINT
from labeling.export.importing.names import DocumentNames
from labeling.export.importing.numbering import Numbering
from labeling.export.importing.placing import place_record
from labeling.export.importing.records import BadRecord, Record, parse_record, read_values
from labeling.export.importing.saving import Line, Target, load_targets, save_targets
from labeling.lookup import passage_flags

MOST_TYPES = 500
# Small, since annotators' edits wait while a batch is written.
BATCH = 20


def import_labels(
    project: Project, progress: Progress, file: IO[bytes], user: User | None = None, replace: bool = False
) -> dict[str, Any]:
    """Takes Annexa JSON Lines or Label Studio's JSON.

    With `replace`, the file's labels take the place of those of the same types on its documents.
    """
    carry_labels_over(project)
    run = _Import(project, user, replace)
    total = run.make_types(file, progress)
    lines = run.lines(file, reporting=True)
    done = 0
    while batch := list(islice(lines, BATCH)):
        progress(done, total, "Loading labels")
        run.load(batch)
        done += len(batch)
    return {
        "imported": len(run.imported),
        "changed": len(run.changed),
        "labels": run.label_count,
        "new_types": run.new_types,
        "refused": sorted(run.refused, key=lambda row: row["line"]),
        "notes": run.notes,
    }


def _type_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


class _Import:
    def __init__(self, project: Project, user: User | None, replace: bool) -> None:
        self.project, self.user, self.replace = project, user, replace
        self.refused: list[dict[str, Any]] = []
        self.notes: list[dict[str, Any]] = []
        self.new_types: list[str] = []
        self.imported: set[int] = set()
        self.changed: set[int] = set()
        self.replaced: dict[tuple[int, bool], ranges.Ranges] = defaultdict(list)
        self.label_count = 0
        self.type_ids: dict[str, int] = {}
        self.undeclared: set[str] = set()
        rows = project.documents.values_list("name", "pk", "same_as", "page_count", "same_as__page_count")
        self.names = DocumentNames((name, same or pk, pages or its or 0) for name, pk, same, pages, its in rows)

    def lines(self, file: IO[bytes], reporting: bool) -> Iterator[Line]:
        seen = False
        for number, value in read_values(file):
            seen = True
            name = value.get("document") if isinstance(value, dict) else None
            try:
                if isinstance(value, BadRecord):
                    raise value
                record = parse_task(value) if is_task(value) else parse_record(value)
                name = record.name
                _drop_unnamed_entities(record)
                yield Line(number, record, self.names.find(record))
            except BadRecord as fault:
                if reporting:
                    self.refused.append(_row(number, name if isinstance(name, str) else "", str(fault)))
        if not seen:
            raise Refusal("The file is empty.")

    def make_types(self, file: IO[bytes], progress: Progress) -> int:
        """A first pass, since a finished document is checked for all the types that the file holds."""
        passages: dict[str, bool] = {}
        declared: set[str] = set()
        numbering = Numbering()
        count = 0
        for count, line in enumerate(self.lines(file, reporting=False), 1):
            progress(0, count, "Reading the file")
            record = line.record
            numbering.add(line.document_id, record)
            declared.update(record.types or ())
            named = [*(record.types or {}).items(), *((one.label, one.passage) for one in record.entities)]
            for name, passage in [*named, *((name, False) for name in record.checked or ())]:
                passages[name] = passages.get(name, False) or bool(passage)
            if len(passages) > MOST_TYPES:
                raise Refusal(f"The file has over {MOST_TYPES} entity types. 'label' should be a type, not a value.")
        self.notes += [_row(0, "", note) for note in numbering.check(self.project)]
        self.undeclared = passages.keys() - declared
        with transaction.atomic():
            types = list(self.project.entity_types.all())
            for name, passage in passages.items():
                key = _type_key(name)
                same = [one for one in types if _type_key(one.name) == key]
                # A type that was there before the import also answers to its name in another case.
                same = same or [
                    one
                    for one in types
                    if _type_key(one.name).casefold() == key.casefold()
                    and one.name not in passages
                    and one.name not in self.new_types
                ]
                if not same:
                    if twin := next((one for one in types if one.name.casefold() == key.casefold()), None):
                        self.notes.append(
                            _row(0, "", f"{key} and {twin.name} are two types; merge them if they are one")
                        )
                    types += (same := [create_type(self.project, key, is_passage=passage)])
                    self.new_types.append(key)
                elif passage and not same[0].is_passage:
                    self.notes.append(_row(0, "", f"{name} is a passage in the file, and stays an entity type here"))
                self.type_ids[name] = same[0].pk
        return count

    def load(self, lines: list[Line]) -> None:
        documents = self.project.documents.in_bulk({line.document_id for line in lines})
        wanted = {line.document_id for line in lines if _holds_peoples_work(line.record)}
        read = [documents[pk] for pk in wanted if pk in documents and documents[pk].state == Document.State.READ]
        filings = {document.pk: filing for document, filing in with_filings(read)}
        grouped = defaultdict(list)
        for line in lines:
            record = line.record
            self._tell(self.notes, line, record.notes)
            if record.faults:
                also = "; so the document is not marked finished" if record.finished else ""
                self._tell(self.refused, line, [fault + also for fault in record.faults])
                record.finished = False
            if line.document_id not in wanted or not _holds_peoples_work(record):
                continue
            if not (filing := filings.get(line.document_id)):
                self._tell(self.refused, line, ["the document has not been read"])
            elif record.pages and max(record.pages) > len(filing.reading.pages):
                self._tell(self.refused, line, [f"the document has no page {max(record.pages)}"])
            else:
                line.type_names = self._types_of(record)
                line.placed = place_record(record, filing, line.type_names)
                self._tell(self.refused, line, line.placed.refused)
                self._tell(self.notes, line, line.placed.notes)
                grouped[key := (line.document_id, record.audit)].append(line)
                # A faulty line removes nothing, and no line removes what an earlier one brought.
                if self.replace and not record.faults:
                    line.replaces = ranges.subtract(
                        line.placed.scope, ranges.union(self.replaced[key], line.placed.missed)
                    )
                    self.replaced[key] = ranges.union(self.replaced[key], line.replaces)
        is_passage = passage_flags(self.project)
        targets = [
            Target(documents[pk], audit, its_lines, Work(is_passage, filings[pk].reading.text))
            for (pk, audit), its_lines in grouped.items()
        ]
        load_targets(targets)
        self.imported.update(target.document.pk for target in targets)
        # An export fills an audit in with others' labels, which must not flow back into it.
        closed = [target for target in targets if target.audit and target.finished and not self.replace]
        for target in closed:
            if target.would_change(self.type_ids, False) or any(refused for refused, _ in target.messages):
                note = f"it differs from the document's finished audit, and was not loaded; {REPLACE_HINT}"
                self._tell(self.notes, target.lines[0], [note])
        targets = [target for target in targets if target not in closed]
        # A trial first, so that a file which brings nothing new leaves no trace.
        changed = [target for target in targets if target.would_change(self.type_ids, self.replace)]
        save_targets(self.project, self.user, changed, self.type_ids, self.replace)
        self.changed.update(target.document.pk for target in changed)
        for target in targets:
            for line, (refused, notes) in zip(target.lines, target.messages, strict=True):
                self._tell(self.refused, line, refused)
                self._tell(self.notes, line, notes)
                self.label_count += len(line.placed.entities) - len(refused)

    def _types_of(self, record: Record) -> set[str]:
        return set(self.type_ids) if record.types is None else self.undeclared | set(record.types)

    def _tell(self, rows: list[dict[str, Any]], line: Line, reasons: list[str]) -> None:
        rows += [_row(line.number, line.record.name, reason) for reason in reasons]


def _row(number: int, name: str, reason: str) -> dict[str, Any]:
    return {"line": number, "document": name, "reason": reason}


def _holds_peoples_work(record: Record) -> bool:
    return record.finished or any(entity.accepted or not entity.propagated for entity in record.entities)


def _drop_unnamed_entities(record: Record) -> None:
    def fits(name: str) -> bool:
        return 0 < len(_type_key(name)) <= 100

    if not all(map(fits, [*(record.types or ()), *(record.checked or ())])):
        raise BadRecord("a type's name needs 1 to 100 characters")
    record.faults += [f"{one}: a label needs 1 to 100 characters" for one in record.entities if not fits(one.label)]
    record.entities = [one for one in record.entities if fits(one.label)]
