import io
import json

from annexa.progress import silent
from labeling.export.importing.loading import import_labels
from labeling.export.options import ExportOptions
from labeling.export.runs import export_project
from labeling.knowledge import dump_known
from labeling.models import Label, Propagation, Proposal
from tests.samples import find, make_filing

PAGES = (
    """^ Ferzen S.A. 2022
    # Généralités
    La société Ferzen S.A. a été créée le 4 avril 1983.
    Elle est gérée par Anne
    _ Page 1""",
    """^ Ferzen S.A. 2022
    Weber, qui réside à Esch.
    Un litige avec Alcor est en cours.
    _ Page 2""",
)


def two_pages(**options):
    return make_filing(*PAGES, **options)


def boxed(filing, label, text, **fields):
    boxes = filing.reading.boxes(*find(filing.reading, text))
    return {"label": label, "boxes": [{"page": page, "box": box} for page, box in boxes], **fields}


def as_file(*records):
    return io.BytesIO("".join((one if isinstance(one, str) else json.dumps(one)) + "\n" for one in records).encode())


def load(project, *records, **options):
    return import_labels(project, silent, as_file(*records), **options)


def export(project, output, format="jsonl", **options):
    return export_project(project, silent, ExportOptions(format, **options), output)


def read_lines(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def records_of(project, tmp_path, **options):
    export(project, tmp_path / "out.jsonl", **options)
    return read_lines(tmp_path / "out.jsonl")


def labels_in(project):
    labels = Label.objects.filter(annotation__document__project=project).order_by("annotation__document__name", "start")
    return list(labels.values_list("entity_type__name", "text"))


def unknown_text(record):
    return [record["text"][start:end] for start, end in record["unknown"]]


def propagate(document, proposals, known=None):
    """Takes each proposal's type, text and confidence. One under 0.5 is a suggestion."""
    reading = document.filing().reading
    types = dict(document.project.entity_types.values_list("name", "pk"))
    known = dict.fromkeys(types.values(), [(0, len(reading))] if known is None else known)
    Propagation.objects.create(document=document, reading_id=document.reading_id, known=dump_known(known))
    for name, text, confidence in proposals:
        start, end = find(reading, text)
        place = {"document": document, "entity_type_id": types[name], "start": start, "end": end, "text": text}
        Proposal.objects.create(**place, confidence=confidence, suggestion=confidence < 0.5)
