"""What to label next."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from annexa.models import Project
from ingest.models import Document


class QueueEntry(models.Model):
    """A document that selection picked for labeling."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="queue_entries")
    document = models.OneToOneField(Document, models.CASCADE, related_name="queue_entry")
    rank = models.PositiveIntegerField()
    # The [start, end] token ranges that it was picked for: wording that no earlier pick covers.
    new_ranges = models.JSONField(default=list)
    # The coverage that it adds to that of the documents before it.
    gain = models.FloatField(default=0)

    class Meta:
        ordering = ["rank"]

    def __str__(self) -> str:
        return f"document {self.document_id} at {self.rank}"


class Pin(models.Model):
    """A manager put this document at the head of the queue."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="pin")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"pin on document {self.document_id}"


class Forecast(models.Model):
    """What more labeling would bring, as of the queue's last refresh."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="forecast")
    documents = models.PositiveIntegerField(default=0)
    finished = models.PositiveIntegerField(default=0)
    # The coverage after 0, 1, 2... documents: first the finished ones, then the queue's.
    curve = models.JSONField(default=list)
    # The columns of `labeling.selection.per_cluster.effort_table`.
    effort = models.JSONField(default=list)
    # When the refresh began, so that a slow one does not replace the result of a later one.
    as_of = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"forecast for project {self.project_id}"
