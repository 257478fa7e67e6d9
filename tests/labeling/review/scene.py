"""A small project with labels and proposals set by the test, so that review is tested apart from propagation."""

from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents
from labeling.annotation.entity_types import create_type
from labeling.annotation.lifecycle import finish_document
from labeling.knowledge import dump_known
from labeling.lookup import knowledge_of
from labeling.models import Annotation, Label, Propagation, Proposal
from tests.samples import add_document, find


class Scene:
    def __init__(self, project):
        self.project = project
        self.person, self.role = create_type(project, "Person"), create_type(project, "Role")

    def add(self, name, person, role="gérant"):
        text = f"# Gérance\nLa société est gérée par {person}, {role}, depuis sa constitution."
        return add_document(self.project, name, text)

    def place(self, document, text):
        return find(document.filing().reading, text)

    def propose(self, document, kind, text, confidence=0.9, known=True, **fields):
        whole = {each.pk: [(0, len(document.filing().reading))] for each in (self.person, self.role)}
        defaults = {"reading": document.reading, "known": dump_known(whole if known else {})}
        Propagation.objects.get_or_create(document=document, defaults=defaults)
        start, end = self.place(document, text)
        return Proposal.objects.create(
            document=document, entity_type=kind, start=start, end=end, text=text, confidence=confidence, **fields
        )

    def finish(self, document, user, *labels):
        operations = [Operation("add", document.pk, kind.pk, *self.place(document, text)) for kind, text in labels]
        if operations:
            edit_documents(self.project, user, operations)
        finish_document(self.project, user, document)

    def finish_blind(self, annotation, *labels, checked=None):
        document = annotation.document
        for kind, text in labels:
            start, end = self.place(document, text)
            Label.objects.create(annotation=annotation, entity_type=kind, start=start, end=end, text=text)
        read = checked or [(0, len(document.filing().reading))]
        annotation.checked = dump_known({self.person.pk: read, self.role.pk: read})
        annotation.state, annotation.revision = Annotation.State.FINISHED, 1
        annotation.save()

    def conflict(self, user, other_type):
        """One document has "gérant" as a role, and another as `other_type`."""
        first, second = self.add("first.pdf", "Anne Roux"), self.add("second.pdf", "Jean Luc Petit")
        self.finish(first, user, (self.role, "gérant"))
        self.finish(second, user, *([(other_type, "gérant")] if other_type else []))
        (start, end), (other_start, other_end) = self.place(first, "gérant"), self.place(second, "gérant")
        here = {"document": first, "entity_type": self.role, "start": start, "end": end}
        there = {"other_document": second, "other_start": other_start, "other_end": other_end}
        return self.project.slot_conflicts.create(slot=-(2**62), other_entity_type=other_type, **here, **there)

    def labels(self, document):
        """What an export would hold: the type, the text and whether a person stands behind it."""
        names, reading = {self.person.pk: "Person", self.role.pk: "Role"}, document.filing().reading
        spans = knowledge_of(self.project, [document.pk])[document.pk].labels
        return [(names[span.type_id], reading.text(span.start, span.end), span.by_person) for span in spans]
