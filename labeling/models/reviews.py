"""Reviewers' decisions that are not edits to labels."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from ingest.models import Document, StoredReading
from labeling.models.annotations import Annotation


class Settlement(models.Model):
    """A reviewer settled a difference between a document's labels and a second opinion."""

    second_opinion = models.ForeignKey(Annotation, models.CASCADE, related_name="settlements")
    reading = models.ForeignKey(StoredReading, models.CASCADE, null=True, related_name="+")
    is_passage = models.BooleanField(default=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    # The [type id, start, end] of the document's labels there beforehand, so that settling does not raise agreement.
    first_labels = models.JSONField(default=list)
    # The edit that took the second opinion's side; empty if the first labels were kept.
    edit = models.CharField(max_length=64, blank=True)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["second_opinion", "reading", "is_passage", "start"], name="settlements_differ"
            )
        ]

    def __str__(self) -> str:
        return f"settlement of tokens {self.start} to {self.end}"


class Dismissal(models.Model):
    """A reviewer found both sides of a `SlotConflict` right. Each run rewrites those, so this names none."""

    slot = models.BigIntegerField()
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    other_document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["slot", "document", "other_document"], name="dismissals_differ")]

    def __str__(self) -> str:
        return f"dismissal of a conflict on slot {self.slot}"
