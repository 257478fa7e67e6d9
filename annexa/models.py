"""Projects, the people in them, and their jobs."""

from dataclasses import asdict, fields
from typing import Any, TypeVar

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone

from annexa.api.models import ApiToken  # noqa: F401

Settings = TypeVar("Settings")
# What an id column holds on every database.
LARGEST_ID = 2**63 - 1


class Project(models.Model):
    name = models.CharField(max_length=100, unique=True)
    # Only what differs from the defaults, under the name of each stage's settings dataclass.
    overrides = models.JSONField(default=dict, blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def settings_for(self, kind: type[Settings]) -> Settings:
        names = {field.name for field in fields(kind)}  # type: ignore[arg-type]
        return kind(**{name: value for name, value in self.overrides.get(kind.__name__, {}).items() if name in names})

    def store_settings(self, values: Any) -> None:
        defaults = asdict(type(values)())
        changed = {name: value for name, value in asdict(values).items() if value != defaults[name]}
        with transaction.atomic():
            stored = Project.objects.select_for_update().get(pk=self.pk).overrides
            self.overrides = stored | {type(values).__name__: changed}
            self.save(update_fields=["overrides"])

    @property
    def folder(self) -> str:
        """All of the project's files lie below this name in the storage, and go when it is deleted."""
        return f"projects/{self.pk}"


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    ANNOTATOR = 1
    REVIEWER = 2
    MANAGER = 3


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)
    # ISO 639-1 codes of the documents that the queue hands to this person; empty means all.
    languages = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Job(models.Model):
    """Background work as users see it. The task queue only carries its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    title = models.CharField(max_length=200)
    queue = models.CharField(max_length=20)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    stage = models.CharField(max_length=200, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    result = models.JSONField(null=True, blank=True)
    error = models.TextField(blank=True)
    # Counts every start, so that a run which was given up for dead can tell that another has taken over.
    attempts = models.PositiveSmallIntegerField(default=0)
    failures = models.PositiveSmallIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    due = models.DateTimeField(default=timezone.now)
    # When its id was last put on the task queue, which may lose it.
    dispatched = models.DateTimeField(null=True, blank=True)
    host = models.CharField(max_length=255, blank=True)
    process = models.PositiveIntegerField(default=0)
    stage_started = models.DateTimeField(null=True, blank=True)
    heartbeat = models.DateTimeField(null=True, blank=True)
    ended = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "project"])]

    def __str__(self) -> str:
        return self.title

    @property
    def active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    def twins(self) -> models.QuerySet["Job"]:
        """The project's jobs that do the same work, this one included."""
        return Job.objects.filter(project=self.project_id, function=self.function, arguments=self.arguments)

    @property
    def seconds_left(self) -> int | None:
        if self.state != self.State.RUNNING or not self.done or not self.total or not self.stage_started:
            return None
        spent = (timezone.now() - self.stage_started).total_seconds()
        return round(spent * max(self.total - self.done, 0) / self.done)


class Worker(models.Model):
    """A sign of life from the process that serves a queue on a machine."""

    host = models.CharField(max_length=255)
    queue = models.CharField(max_length=20)
    seen = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "queue"], name="workers_differ")]

    def __str__(self) -> str:
        return f"{self.queue} on {self.host}"


class OneTimeLink(models.Model):
    """Creates the first account, invites someone to a project, or resets a password."""

    class Purpose(models.TextChoices):
        FIRST_ACCOUNT = "first"
        INVITATION = "invitation"
        RESET = "reset"

    token_hash = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=10, choices=Purpose)
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="links")
    role = models.PositiveSmallIntegerField(choices=Role, null=True, blank=True)
    note = models.CharField(max_length=100, blank=True)
    # Whose password it resets.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+")
    # Null for a link made on the command line.
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+")
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.purpose} link"


class SignInAttempt(models.Model):
    """Kept until it succeeds or grows old."""

    username = models.CharField(max_length=150, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    made = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.username} from {self.address}"
