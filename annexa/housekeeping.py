"""Drops the records that would otherwise pile up for ever."""

from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.management import call_command
from django.utils import timezone

from annexa.models import Job, OneTimeLink, SignInAttempt

KEEP_JOBS = timedelta(days=30)


def forget_old_records() -> None:
    now = timezone.now()
    Job.objects.filter(state__in=[Job.State.DONE, Job.State.CANCELLED], ended__lt=now - KEEP_JOBS).delete()
    OneTimeLink.objects.filter(expires__lt=now).delete()
    SignInAttempt.objects.filter(made__lt=now - timedelta(days=1)).delete()
    SessionStore.clear_expired()
    if not settings.REDIS_URL:
        call_command("prune_db_task_results", min_age_days=1, queue_name="*", verbosity=0)
