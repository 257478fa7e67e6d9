"""How much each person has labelled, and how fast."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

from django.db.models import Count
from django.utils import timezone

from annexa.models import Project
from labeling.models import Annotation, Label

DAYS_SHOWN = 14


@dataclass(frozen=True)
class Output:
    documents: int = 0
    this_week: int = 0
    labels: int = 0
    median_seconds: float | None = None  # from opening a document to finishing it


def throughput(project: Project) -> tuple[dict[int, Output], list[tuple[date, int]]]:
    """Each person's output by user id, and the team's finished documents a day."""
    now = timezone.now()
    finished = Annotation.objects.filter(document__project=project, state=Annotation.State.FINISHED)
    seconds, this_week, by_day = defaultdict(list), Counter[int](), Counter[date]()
    for user, started, ended in finished.values_list("user", "started", "finished"):
        if ended:
            by_day[timezone.localdate(ended)] += 1
            seconds[user].append((ended - started).total_seconds())
            this_week[user] += now - ended <= timedelta(days=7)
    # Grouped by type too, so that the index is read in its order.
    made = Label.objects.filter(entity_type__in=project.entity_types.all()).values_list("entity_type", "made_by")
    labels = Counter[int]()
    for _, user, count in made.annotate(Count("pk")).order_by():
        labels[user] += count
    outputs = {
        user: Output(
            len(seconds[user]), this_week[user], labels[user], median(seconds[user]) if seconds[user] else None
        )
        for user in {*seconds, *labels}
    }
    days = [timezone.localdate(now) - timedelta(days=back) for back in reversed(range(DAYS_SHOWN))]
    return outputs, [(day, by_day[day]) for day in days]
