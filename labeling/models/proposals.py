"""The machine's work, which each run may replace."""

from django.db import models

from annexa.models import Project
from ingest.models import Document, StoredReading
from labeling.models.annotations import TokenRange
from labeling.models.entity_types import EntityType


class PropagationClock(models.Model):
    """Numbers a project's runs, so that one which read older labels never overwrites a later one."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="propagation_clock")
    last_started = models.PositiveIntegerField(default=0)
    # The latest pass over the whole project that ran to its end.
    last_completed = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"run {self.last_started} of project {self.project_id}"


class Propagation(models.Model):
    """What propagation made of one document. It is replaced together with its proposals, in one transaction."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="propagation")
    reading = models.ForeignKey(StoredReading, models.CASCADE, related_name="+")
    # The text that is accounted for, in the form of `labeling.knowledge.dump_known`.
    known = models.JSONField(default=list)
    run = models.PositiveIntegerField(default=0)
    # Of all that was stored for the document, so that a run can leave it alone when nothing changed.
    digest = models.CharField(max_length=32, blank=True)

    def __str__(self) -> str:
        return f"propagation to document {self.document_id}"


class Proposal(TokenRange):
    """A propagated label or, below the project's threshold, a suggestion."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="proposals")
    text = models.TextField()
    confidence = models.FloatField()
    suggestion = models.BooleanField(default=False)
    # Its text looks unlike people's labels of its type, so review shows it first.
    odd_shape = models.BooleanField(default=False)
    # The person's label that this one follows most closely. Null where only the tagger speaks for it.
    source_document = models.ForeignKey(Document, models.SET_NULL, null=True, blank=True, related_name="+")
    source_start = models.PositiveIntegerField(null=True, blank=True)
    source_end = models.PositiveIntegerField(null=True, blank=True)

    class Meta(TokenRange.Meta):
        indexes = [
            models.Index(fields=["entity_type", "-odd_shape", "confidence"]),
            models.Index(fields=["entity_type", "suggestion", "document"]),
            models.Index(
                fields=["entity_type", "-odd_shape", "confidence"],
                condition=models.Q(suggestion=True),
                name="suggestions_by_doubt",
            ),
        ]


class UnknownPassage(models.Model):
    """A sentence or a row that is not accounted for and may hold an entity. Only a document's likeliest are kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="unknown_passages")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()
    # The chance that it holds an entity which has no label yet, and that entity's likeliest type.
    score = models.FloatField()
    entity_type = models.ForeignKey(EntityType, models.SET_NULL, null=True, blank=True, related_name="+")
    # The same for passages that differ only in their values: labeling one of them teaches the others.
    wording = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["project", "-score"]), models.Index(fields=["project", "wording"])]

    def __str__(self) -> str:
        return f"tokens {self.start} to {self.end} of document {self.document_id}"


class SlotConflict(TokenRange):
    """Two finished documents disagree on one slot. The first has a label there, at `start` to `end`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="slot_conflicts")
    # The same for all conflicts on one slot, and from one run to the next.
    slot = models.BigIntegerField()
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    text = models.TextField()
    other_document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    other_start = models.PositiveIntegerField()
    other_end = models.PositiveIntegerField()
    other_text = models.TextField()
    # Null where the other document has the slot checked and unlabelled.
    other_entity_type = models.ForeignKey(EntityType, models.CASCADE, null=True, blank=True, related_name="+")
    # How many finished documents side with each.
    votes = models.PositiveIntegerField(default=1)
    other_votes = models.PositiveIntegerField(default=1)
