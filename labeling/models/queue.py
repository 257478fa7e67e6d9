from django.db import models

from annexa.models import Project
from ingest.models import Document


class QueueEntry(models.Model):
    """A document that selection picked for labeling."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="queue_entries")
    document = models.OneToOneField(Document, models.CASCADE, related_name="queue_entry")
    rank = models.PositiveIntegerField()
    # The [start, end] token ranges that it was picked for: wording that no earlier pick covers.
    new_ranges = models.JSONField(default=list)

    class Meta:
        ordering = ["rank"]

    def __str__(self) -> str:
        return f"document {self.document_id} at {self.rank}"
