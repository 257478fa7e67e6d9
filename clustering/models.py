"""Clusters, where each document stands in them, and what reviewers decided."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annexa.models import Project
from ingest.models import Document

HIGH_CONFIDENCE = 0.85


class Level(models.TextChoices):
    """The values are also the names of `Placement`'s two links."""

    CLUSTER = "cluster", "cluster"
    SUBCLUSTER = "subcluster", "sub-cluster"


class Clustering(models.Model):
    """A project's row to lock before documents are regrouped."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="clustering")
    # Goes up with every run and decision, so that work done outside the lock can tell that it is out of date.
    version = models.PositiveIntegerField(default=0)
    # Stored, so that whichever run comes next completes a rebuild that was cut short.
    rebuild_due = models.BooleanField(default=False)
    # The settings of the last rebuild.
    built_with = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"clustering of project {self.project_id}"


class Group(models.Model):
    """Documents that belong together, reviewers' decisions included."""

    name = models.CharField(max_length=200, blank=True)
    size = models.PositiveIntegerField(default=0)
    # How many of its documents a reviewer has confirmed.
    confirmed = models.PositiveIntegerField(default=0)
    # Goes up whenever its documents change.
    revision = models.PositiveIntegerField(default=1)
    confidence = models.FloatField(default=1)  # τ
    typical = models.ForeignKey(Document, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True

    @property
    def is_confirmed(self) -> bool:
        return self.confirmed == self.size


class Cluster(Group):
    """A template."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="clusters")
    # The revision that its and its sub-clusters' summaries describe.
    summarised = models.PositiveIntegerField(default=0)
    language = models.CharField(max_length=8, blank=True)
    authors = models.PositiveIntegerField(default=0)
    # The first headings of its typical document, to tell it by.
    outline = models.CharField(max_length=500, blank=True)
    # For searching: SQLite ignores case only in ASCII.
    folded_outline = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["project", "-size"])]

    def __str__(self) -> str:
        return self.name or f"Cluster {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("cluster", args=[self.project_id, self.pk])


class Subcluster(Group):
    """One author's use of a template."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="subclusters")

    def __str__(self) -> str:
        return self.name or f"Author {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("author", args=[self.cluster.project_id, self.pk])


class Profile(models.Model):
    """A cluster's features with their confidence. Apart from `Cluster`, so that lists do not load it."""

    cluster = models.OneToOneField(Cluster, models.CASCADE, primary_key=True, related_name="profile")
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"profile of cluster {self.cluster_id}"


class FoundProfile(models.Model):
    """The same for a cluster as the algorithm found it. New documents are compared with these."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="found_profiles")
    number = models.PositiveIntegerField()
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="found_numbers_differ")]

    def __str__(self) -> str:
        return f"profile of found cluster {self.number}"


class Placement(models.Model):
    """Where a document stands, reviewers' decisions included. Both links are null for one that is set aside."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="placement")
    cluster = models.ForeignKey(Cluster, models.SET_NULL, null=True, blank=True, related_name="placements")
    subcluster = models.ForeignKey(Subcluster, models.SET_NULL, null=True, blank=True, related_name="placements")
    set_aside_reason = models.CharField(max_length=200, blank=True)
    # The algorithm's own result, which no decision changes. Sub-clusters are numbered within their cluster.
    found_cluster = models.PositiveIntegerField(null=True, blank=True)
    found_subcluster = models.PositiveIntegerField(null=True, blank=True)
    # The document's revision when it was placed.
    revision = models.PositiveIntegerField(default=0)
    # When it first joined a cluster, in seconds since 1970: a decision made earlier was made without it.
    arrived = models.FloatField(default=0)

    def __str__(self) -> str:
        return f"document {self.document_id} in cluster {self.cluster_id}"


class RetiredGroup(models.Model):
    """A cluster or sub-cluster that is gone. Its links lead on to its documents, and it returns if they regroup."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="retired_groups")
    level = models.CharField(max_length=10, choices=Level)
    former_id = models.PositiveBigIntegerField()
    name = models.CharField(max_length=200, blank=True)
    revision = models.PositiveIntegerField()
    documents = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["level", "former_id"], name="groups_retire_once")]

    def __str__(self) -> str:
        return f"retired {self.level} {self.former_id}"


class NearPair(models.Model):
    """Two clusters, or two sub-clusters of one cluster, that nearly merged. The larger is on the left."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="near_pairs")
    level = models.CharField(max_length=10, choices=Level)
    left = models.PositiveBigIntegerField(db_index=True)
    right = models.PositiveBigIntegerField(db_index=True)
    similarity = models.FloatField()  # χ
    # The share of the right one's features that the left one has too.
    covered = models.FloatField()
    usefulness = models.FloatField()
    skips = models.PositiveIntegerField(default=0)
    # A decision holds the two apart.
    settled = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["project", "level", "settled", "skips", "-usefulness"])]

    def __str__(self) -> str:
        return f"{self.level}s {self.left} and {self.right}"


class Decision(models.Model):
    """What a reviewer decided. It names documents, not clusters, so that it outlasts a rebuild."""

    class Kind(models.TextChoices):
        # Each comment gives what `groups` holds.
        MERGE = "merge"  # the two groups
        KEEP_APART = "keep_apart"  # the two groups
        SPLIT = "split"  # those split off, and the rest
        MOVE = "move"  # those moved, the rest, and the target's
        CONFIRM = "confirm"  # the group
        IMPORT = "import"  # each group of a ground truth file
        RENAME = "rename"  # nothing

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    kind = models.CharField(max_length=10, choices=Kind)
    level = models.CharField(max_length=10, choices=Level)
    summary = models.CharField(max_length=600)
    # Null on the command line.
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made = models.DateTimeField(default=timezone.now)
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    undone = models.DateTimeField(null=True, blank=True)
    # The ids that the groups had at the time, for links and to tell a later reviewer who came first.
    first_id = models.PositiveBigIntegerField(null=True, blank=True)
    second_id = models.PositiveBigIntegerField(null=True, blank=True)
    # [id, name before, name after] for each group that it named.
    renamed = models.JSONField(default=list, blank=True)
    groups = models.JSONField(default=list, blank=True)

    def __str__(self) -> str:
        return self.summary


class Company(models.Model):
    """One company's filings in sum. `clustering.companies` works these out from the documents."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="companies")
    number = models.CharField(max_length=100)  # the documents' `company_id`
    name = models.CharField(max_length=500)
    filings = models.PositiveIntegerField()
    clustered = models.PositiveIntegerField()
    first_year = models.PositiveSmallIntegerField(null=True, blank=True)
    last_year = models.PositiveSmallIntegerField(null=True, blank=True)
    # Its latest filing's id, by which its page is found.
    latest = models.PositiveBigIntegerField()
    template_changes = models.PositiveIntegerField()
    author_changes = models.PositiveIntegerField()  # within one template

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="company_numbers_differ")]
        indexes = [models.Index(fields=["project", "name"])]

    def __str__(self) -> str:
        return self.name or self.number


GROUP_MODELS: dict[str, type[Cluster] | type[Subcluster]] = {Level.CLUSTER: Cluster, Level.SUBCLUSTER: Subcluster}


def groups_in(project: Project, level: str) -> models.QuerySet:
    if level == Level.CLUSTER:
        return project.clusters.all()
    return Subcluster.objects.filter(cluster__project=project).select_related("cluster")
