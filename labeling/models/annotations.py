"""People's work, which no run of the machine changes."""

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from ingest.models import Document, StoredReading
from labeling.models.entity_types import EntityType


class Annotation(models.Model):
    """One person's work on one document."""

    class Purpose(models.TextChoices):
        # The document's own labels: exported, and a source for propagation once finished.
        CANONICAL = "canonical"
        # A blind second opinion, to measure agreement.
        SECOND = "second"
        # Blind, to score propagation, which it therefore never feeds.
        AUDIT = "audit"

    class State(models.TextChoices):
        OPEN = "open"
        FINISHED = "finished"
        SKIPPED = "skipped"

    document = models.ForeignKey(Document, models.CASCADE, related_name="annotations")
    # The reading that all token indices here refer to.
    reading = models.ForeignKey(StoredReading, models.RESTRICT, related_name="+")
    # Null for an import on the command line, and while it only holds decisions from the review grid.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.CANONICAL)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # What a person has read through, in the form of `labeling.knowledge.dump_known`.
    checked = models.JSONField(default=list, blank=True)
    # Token ranges where a person's label was lost or refused. Only a person can settle them.
    doubted = models.JSONField(default=list, blank=True)
    # Goes up with every edit.
    revision = models.PositiveIntegerField(default=0)
    leased_to = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    leased_until = models.DateTimeField(null=True, blank=True)
    skip_reason = models.TextField(blank=True)
    # Types added after it was finished, for which it is in the queue again. It stays a source meanwhile.
    again_for = models.ManyToManyField(EntityType, blank=True, related_name="revisits")
    started = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document"], condition=Q(purpose="canonical"), name="one_canonical")
        ]

    def __str__(self) -> str:
        return f"{self.purpose} annotation of document {self.document_id}"

    @property
    def blind(self) -> bool:
        return self.purpose != self.Purpose.CANONICAL

    @property
    def holder_id(self) -> int | None:
        """Who is working on it now."""
        return self.leased_to_id if self.leased_until and self.leased_until > timezone.now() else None


class TokenRange(models.Model):
    entity_type = models.ForeignKey(EntityType, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        abstract = True
        constraints = [models.CheckConstraint(condition=Q(start__lt=F("end")), name="%(class)s_holds_a_token")]

    def __str__(self) -> str:
        return f"tokens {self.start} to {self.end}"


def start_of_text(text: str | models.Expression | F = "text") -> models.Func:
    """What the index on labels' text holds, since PostgreSQL cannot index a whole passage."""
    # SQLite uses the index only if the numbers stand in the query, not among its parameters.
    return models.Func(text, template="SUBSTR(%(expressions)s, 1, 64)", output_field=models.TextField())


class Label(TokenRange):
    """A label that a person made, or a propagated one that a person accepted."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="labels")
    text = models.TextField()
    # The value as a person retyped it, where OCR misread it.
    correction = models.TextField(blank=True)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made = models.DateTimeField(default=timezone.now)
    accepted = models.BooleanField(default=False)
    # For an accepted label: what propagation said of it.
    confidence = models.FloatField(null=True, blank=True)
    source_document = models.ForeignKey(Document, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta(TokenRange.Meta):
        constraints = [
            *TokenRange.Meta.constraints,
            models.UniqueConstraint(fields=["annotation", "start", "entity_type"], name="labels_differ"),
        ]
        indexes = [
            models.Index(start_of_text(), "entity_type", name="labels_by_text"),
            models.Index(fields=["entity_type", "made_by"], name="labels_by_maker"),
        ]


class Rejection(TokenRange):
    """A person said that this range is not of this type, so it is never proposed again."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="rejections")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made = models.DateTimeField(default=timezone.now)

    class Meta(TokenRange.Meta):
        constraints = [
            *TokenRange.Meta.constraints,
            models.UniqueConstraint(fields=["annotation", "start", "end", "entity_type"], name="rejections_differ"),
        ]


class Edit(models.Model):
    """One step in an annotation's history. An edit of several documents has a row for each, with one `uid`."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="edits")
    reading = models.ForeignKey(StoredReading, models.SET_NULL, null=True, blank=True, related_name="+")
    # Chosen by the sender, so that an edit which is sent twice is made once.
    uid = models.CharField(max_length=64)
    kind = models.CharField(max_length=20)
    # What it did, in the form of `labeling.annotation.changes.Change.dump`.
    change = models.JSONField(default=dict)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["uid", "annotation"], name="edits_are_made_once")]

    def __str__(self) -> str:
        return f"{self.kind} in annotation {self.annotation_id}"


class Flag(models.Model):
    """A question for a reviewer."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="flags")
    comment = models.TextField()
    # The words that it is about. Not a token range, so that it outlives the reading.
    page = models.PositiveIntegerField(null=True, blank=True)
    quote = models.TextField(blank=True)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made = models.DateTimeField(default=timezone.now)
    resolved = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.comment


class StrayLabel(models.Model):
    """A person's label that found no place when its document was read again."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="stray_labels")
    entity_type = models.ForeignKey(EntityType, models.CASCADE, related_name="+")
    text = models.TextField()
    correction = models.TextField(blank=True)
    # Where it stood: the page and the box of each line.
    boxes = models.JSONField(default=list)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return self.text


class ReadPassage(models.Model):
    """An unknown passage that someone has checked, so that its wording is not offered again from other documents."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="read_passages")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    wording = models.BigIntegerField()

    def __str__(self) -> str:
        return f"tokens {self.start} to {self.end}"


class LeftOutSection(models.Model):
    """A section that nobody need read, in whichever cluster this document stands, so that it survives a rebuild."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    # As `labeling.annotation.sections.title_key` gives it.
    title = models.CharField(max_length=300)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "title"], name="sections_are_left_out_once")]

    def __str__(self) -> str:
        return self.title
