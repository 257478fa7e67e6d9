"""Chooses the documents to label, for the annotators' queue and for the command line."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from django.db import transaction
from django.utils import timezone

from annexa.models import Project
from annexa.progress import Progress
from ingest.models import Document, StoredReading
from labeling.models import Forecast, QueueEntry
from labeling.selection import per_cluster
from labeling.selection.coverage import Coverage
from labeling.selection.novelty import new_ranges
from labeling.selection.pool import Pool, load_pool
from labeling.selection.settings import SelectionSettings

# Every finish refreshes the queue, so nobody gets far down it.
ENTRIES_A_LANGUAGE = 100
# The curve looks this far ahead, which is well past where it flattens.
_FORECAST_SHARE = 0.1
_FORECAST_AT_LEAST = 300


@dataclass(frozen=True)
class Choice:
    document_ids: list[int]  # best first
    coverage: float  # once they are labelled


def refresh_queue(project: Project, progress: Progress) -> None:
    as_of = timezone.now()
    _refresh(project, load_pool(project, progress), as_of)


def select_documents(project: Project, progress: Progress, budget: int | None) -> Choice:
    """The next `budget` documents across all clusters or, without one, the paper's picks. Refreshes the queue too."""
    as_of = timezone.now()
    pool = load_pool(project, progress)
    _refresh(project, pool, as_of)
    if budget is None:
        return choose_per_cluster(pool, project.settings_for(SelectionSettings))
    return choose_within_budget(pool, budget)


def choose_per_cluster(pool: Pool, settings: SelectionSettings) -> Choice:
    selection = per_cluster.select(pool.plans, settings)
    return Choice([pool.documents[row].pk for row in selection.documents], selection.coverage)


def choose_within_budget(pool: Pool, budget: int) -> Choice:
    coverage = pool.coverage()
    pinned = pool.pinned[:budget]
    for row in pinned:
        coverage.take(row)
    picks = coverage.pick(budget - len(pinned), pool.preference(by_reading_time=False))
    return Choice([pool.documents[row].pk for row in pinned + picks], coverage.curve[-1])


def _refresh(project: Project, pool: Pool, as_of: datetime) -> None:
    coverage = pool.coverage()
    # Documents that people have open come first, so that nobody else is sent to the same wording meanwhile.
    fixed = dict.fromkeys(pool.in_hand + pool.pinned)
    settings = project.settings_for(SelectionSettings)
    by_cluster = per_cluster.select(pool.plans, settings).documents if settings.per_cluster_first else []
    for row in fixed | dict.fromkeys(by_cluster):
        coverage.take(row)
    ahead = max(_FORECAST_AT_LEAST, int(_FORECAST_SHARE * len(pool.documents)))
    coverage.pick(ahead, pool.preference(by_reading_time=True))

    steps, queued = [], Counter[str]()
    for step in range(len(pool.finished), len(coverage.taken)):
        row = coverage.taken[step]
        queued[pool.documents[row].language] += 1
        if row in fixed or queued[pool.documents[row].language] <= ENTRIES_A_LANGUAGE:
            steps.append(step)
    entries = _entries(project, pool, coverage, steps)
    forecast = Forecast(
        project=project,
        documents=len(pool.documents),
        finished=len(pool.finished),
        curve=[round(share, 5) for share in coverage.curve],
        effort=per_cluster.effort_table(pool.plans, settings, len(pool.documents)),
        as_of=as_of,
    )
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        if Forecast.objects.filter(project=project, as_of__gt=as_of).exists():
            return
        wanted = Document.objects.filter(pk__in=[entry.document_id for entry in entries])
        present = set(wanted.values_list("pk", flat=True))
        project.queue_entries.all().delete()
        QueueEntry.objects.bulk_create(entry for entry in entries if entry.document_id in present)
        forecast.save()


def _entries(project: Project, pool: Pool, coverage: Coverage, steps: list[int]) -> list[QueueEntry]:
    step_of = {pool.documents[coverage.taken[step]].reading_id: step for step in steps}
    entries = []
    for reading in StoredReading.objects.filter(pk__in=step_of).iterator(50):
        step, filing = step_of[reading.pk], reading.filing()
        document = pool.documents[coverage.taken[step]]
        left_out = pool.left_out.get(document.pk, ())
        entries.append(
            QueueEntry(
                project=project,
                document_id=document.pk,
                rank=step - len(pool.finished) + 1,
                new_ranges=new_ranges(filing, partial(coverage.seen_before, step), left_out),
                gain=coverage.curve[step + 1] - coverage.curve[step],
            )
        )
    return entries
