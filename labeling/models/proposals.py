"""The machine's work, which each run may replace."""

from django.db import models

from ingest.models import Document, StoredReading
from labeling.models.annotations import TokenRange


class Propagation(models.Model):
    """What propagation made of one document. It is replaced together with its proposals, in one transaction."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="propagation")
    reading = models.ForeignKey(StoredReading, models.CASCADE, related_name="+")
    # The text that is accounted for, in the form of `labeling.knowledge.dump_known`.
    known = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"propagation to document {self.document_id}"


class Proposal(TokenRange):
    """A propagated label or, below the project's threshold, a suggestion."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="proposals")
    text = models.TextField()
    confidence = models.FloatField()
    suggestion = models.BooleanField(default=False)
    # The person's label that this one follows most closely. Null where only the tagger speaks for it.
    source_document = models.ForeignKey(Document, models.SET_NULL, null=True, blank=True, related_name="+")
    source_start = models.PositiveIntegerField(null=True, blank=True)
    source_end = models.PositiveIntegerField(null=True, blank=True)
