"""A stored document, handled by the text of its labels."""

from ingest.reading import PageKind
from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents
from labeling.lookup import knowledge_of
from labeling.models import Annotation, Propagation, Proposal
from tests.samples import add_document, find, make_filing

ANNEX = (
    "Balance sheet form 101",
    """^ Page header Ferzen
    # 1. General
    Ferzen S.A. is managed by Ana Weiler and by
    _ Page footer""",
    """^ Page header again
    Tom Kessler.
    # 2. Risks
    A claim by Molitor Bau is pending.""",
)


class Annex:
    def __init__(self, document):
        self.document, self.project = document, document.project
        self.reading = document.filing().reading

    @classmethod
    def add(cls, project, name, *pages):
        kinds = [PageKind.FORM if "form" in page else PageKind.ANNEX for page in pages]
        return cls(add_document(project, name, make_filing(*pages, kinds=kinds)))

    def at(self, text):
        return find(self.reading, text)

    def type_id(self, name):
        return self.project.entity_types.get(name=name).pk

    def operation(self, kind, name, text, **details):
        return Operation(kind, self.document.pk, self.type_id(name), *self.at(text), **details)

    def edit(self, user, kind, name, text, uid=None, **details):
        return edit_documents(self.project, user, [self.operation(kind, name, text, **details)], uid)

    def propose(self, name, text, suggestion=False, **fields):
        Propagation.objects.get_or_create(document=self.document, reading_id=self.document.reading_id)
        start, end = self.at(text)
        place = {"document": self.document, "entity_type_id": self.type_id(name), "start": start, "end": end}
        Proposal.objects.create(
            **place, text=text, confidence=0.5 if suggestion else 0.97, suggestion=suggestion, **fields
        )

    @property
    def annotation(self):
        return Annotation.objects.get(document=self.document, purpose=Annotation.Purpose.CANONICAL)

    @property
    def knowledge(self):
        return knowledge_of(self.project, [self.document.pk])[self.document.pk]

    def labels(self):
        """Each as its type, its text, and "human", "accepted" or "propagated"."""
        names = dict(self.project.entity_types.values_list("pk", "name"))
        return [
            (names[span.type_id], self.reading.text(span.start, span.end), "accepted" if span.accepted else span.source)
            for span in self.knowledge.labels
        ]

    def rejections(self):
        rows = self.annotation.rejections.order_by("start")
        return [(row.entity_type.name, self.reading.text(row.start, row.end)) for row in rows]

    def unknown(self, name):
        return [self.reading.text(*each) for each in self.knowledge.unknown([self.type_id(name)], len(self.reading))]
