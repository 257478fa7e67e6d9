"""What was exported or imported in the browser, and the sides that splits have given."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from annexa.models import Job, Project


class Transfer(models.Model):
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    # The file's name in the storage, and its name for people.
    file = models.CharField(max_length=200, blank=True)
    name = models.CharField(max_length=255, blank=True)
    # Null until the work is done.
    report = models.JSONField(null=True, blank=True)

    class Meta:
        abstract = True
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> str:
        if self.report is not None:
            return Job.State.DONE
        return self.job.state if self.job and self.job.state != Job.State.DONE else Job.State.FAILED

    @property
    def active(self) -> bool:
        return self.state in (Job.State.QUEUED, Job.State.RUNNING)


class Export(Transfer):
    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    # The fields of `labeling.export.options.ExportOptions`.
    options = models.JSONField(default=dict)
    size = models.PositiveBigIntegerField(default=0)


class Import(Transfer):
    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    replace = models.BooleanField(default=False)


class StoredSplit(models.Model):
    """Keeps documents on their sides while clusters grow, merge and are rebuilt."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="splits")
    # The shares and the seed.
    key = models.CharField(max_length=60)
    # For each side, its documents' ids.
    sides = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_split_a_key")]

    def __str__(self) -> str:
        return self.key
