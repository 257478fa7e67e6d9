"""Clusters, and where each document stands in them."""

from django.db import models

from annexa.models import Project
from ingest.models import Document


class Cluster(models.Model):
    """A template."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="clusters")
    name = models.CharField(max_length=200, blank=True)
    size = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name or f"Cluster {self.pk}"


class Subcluster(models.Model):
    """One author's use of a template."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="subclusters")
    name = models.CharField(max_length=200, blank=True)
    size = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name or f"Author {self.pk}"


class Placement(models.Model):
    """Where a document stands, reviewers' decisions included. Both links are null for one that is set aside."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="placement")
    cluster = models.ForeignKey(Cluster, models.SET_NULL, null=True, blank=True, related_name="placements")
    subcluster = models.ForeignKey(Subcluster, models.SET_NULL, null=True, blank=True, related_name="placements")
    set_aside_reason = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return f"document {self.document_id} in cluster {self.cluster_id}"
