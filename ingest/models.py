"""Documents and their stored readings."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from django.db import models
from django.utils import timezone

from annexa.models import Project

if TYPE_CHECKING:
    from ingest.reading import Filing

NO_IDENTITY = {"company_id": "", "company_name": "", "year": None}


class DocumentQuerySet(models.QuerySet["Document"]):
    def read(self) -> "DocumentQuerySet":
        return self.filter(state=Document.State.READ)

    def waiting(self) -> "DocumentQuerySet":
        return self.filter(state=Document.State.WAITING)

    def refused(self) -> "DocumentQuerySet":
        return self.filter(state=Document.State.REFUSED)

    def duplicates(self) -> "DocumentQuerySet":
        return self.filter(state=Document.State.DUPLICATE)


class Document(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        READ = "read"
        REFUSED = "refused"
        DUPLICATE = "duplicate"

    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=1000)
    sha256 = models.CharField(max_length=64)
    # The name in the storage; empty for a document that was generated already read.
    original = models.CharField(max_length=200, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    refusal = models.TextField(blank=True)
    same_as = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="duplicates")
    reading = models.OneToOneField("StoredReading", models.SET_NULL, null=True, blank=True, related_name="+")
    # Goes up whenever the reading or a layer changes, so that later stages can tell what they derived is stale.
    revision = models.PositiveIntegerField(default=0)
    language = models.CharField(max_length=8, blank=True)
    page_count = models.PositiveIntegerField(default=0)
    scanned_pages = models.PositiveIntegerField(default=0)
    annex_tokens = models.PositiveIntegerField(default=0)
    # The mean confidence of the annex's tokens, from 0 to 1.
    quality = models.FloatField(default=1)
    company_id = models.CharField(max_length=100, blank=True)
    company_name = models.CharField(max_length=500, blank=True)
    year = models.PositiveSmallIntegerField(null=True, blank=True)
    # The further columns of the metadata table.
    metadata = models.JSONField(default=dict, blank=True)
    # The company and the year as the filing itself prints them, and as the table gives them.
    printed_identity = models.JSONField(default=dict, blank=True)
    given_identity = models.JSONField(default=dict, blank=True)
    added = models.DateTimeField(default=timezone.now)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="document_names_differ")]
        indexes = [
            models.Index(fields=["project", "sha256"]),
            models.Index(fields=["project", "state", "language"]),
            # Holds all that a search compares, in the order of the list.
            models.Index(fields=["project", "state", "name", "reading", "company_name", "company_id"]),
            models.Index(fields=["project", "company_id", "year"]),
        ]

    def __str__(self) -> str:
        return self.name

    def filing(self) -> "Filing":
        return StoredReading.objects.get(pk=self.reading_id or 0).filing()

    def settle_identity(self) -> None:
        """What the filing prints stands wherever the table is silent."""
        for name, value in (NO_IDENTITY | self.printed_identity | self.given_identity).items():
            setattr(self, name, value)


class StoredReading(models.Model):
    """One version of a document's tokens, which never changes, and the layers on it, which may."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="readings")
    version = models.PositiveIntegerField(default=1)
    page_kinds = models.JSONField(default=list)
    headings = models.JSONField(default=list)
    # What clustering compares, and the revision of the document that it was worked out for.
    features = models.BinaryField(default=b"")
    features_revision = models.PositiveIntegerField(default=1)
    # What selection compares. It says itself which revision it was worked out for.
    wording = models.BinaryField(default=b"")
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "version"], name="reading_versions_differ")]

    def __str__(self) -> str:
        return f"reading {self.version} of document {self.document_id}"

    def filing(self) -> "Filing":
        # Imported here so that commands which read no tokens start without NumPy.
        from ingest.reading import Filing, Heading, PageKind, Reading

        kinds = [PageKind(kind) for kind in self.page_kinds]
        return Filing(Reading.unpack(self.packed), kinds, [Heading(*row) for row in self.headings])


class MetadataRow(models.Model):
    """A row of the metadata table. It is kept, since its document may come later."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="metadata_rows")
    name = models.CharField(max_length=1000)
    identity = models.JSONField(default=dict)
    further_columns = models.JSONField(default=dict)
    # Tables are numbered as they come: those that had this name, and the last that filled or cleared each column.
    tables = models.JSONField(default=list)
    filled_by = models.JSONField(default=dict)
    document = models.ForeignKey(Document, models.SET_NULL, null=True, blank=True, related_name="metadata_rows")
    # Whether the name is that of one of the document's duplicates.
    of_duplicate = models.BooleanField(default=False)
    # Whether it has no document because several fit.
    ambiguous = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_metadata_row_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def why_unmatched(self) -> str:
        return "Several documents or rows fit this name." if self.ambiguous else "No document has this name."


class PageImage(models.Model):
    """A rendered page in the storage. The oldest go when the cache is full."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="page_images")
    file = models.CharField(max_length=200, unique=True)
    size = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.file


def lock_documents_of(project: Project) -> None:
    """Until the transaction ends, no other process adds, pairs or removes the project's documents."""
    list(Project.objects.select_for_update(no_key=True).filter(pk=project.pk).values_list("pk"))


def with_filings(documents: Iterable[Document], batch_size: int = 200) -> Iterator[tuple[Document, "Filing"]]:
    """Read documents with their tokens, in flat memory and one query a batch."""
    remaining = iter(documents)
    while batch := list(islice(remaining, batch_size)):
        readings = StoredReading.objects.in_bulk([document.reading_id for document in batch])
        for document in batch:
            if document.reading_id in readings:
                yield document, readings[document.reading_id].filing()
