"""Follows each company from filing to filing, and notes where its author or its template changed."""

import csv
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple, TextIO

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum

from annexa.models import Project
from annexa.progress import Progress, silent
from annexa.spreadsheets import never_a_formula
from clustering.models import Clustering, Company
from clustering.rows import in_batches, insert_rows
from ingest.models import Document

TEMPLATE, AUTHOR = "template", "author"
CHANGED = Q(template_changes__gt=0) | Q(author_changes__gt=0)
_MOST_TRACED_SINGLY = 5000
_COMPANY_FIELDS = (
    *("number", "name", "filings", "clustered", "first_year", "last_year"),
    *("latest", "template_changes", "author_changes"),
)
_CHANGE_COLUMNS = (
    *("company_id", "company_name", "change"),
    *("from_document", "from_year", "from_cluster", "from_subcluster"),
    *("to_document", "to_year", "to_cluster", "to_subcluster"),
)


class Filed(NamedTuple):
    id: int
    company_id: str
    company_name: str
    name: str
    year: int | None
    cluster: int | None
    subcluster: int | None


class Change(NamedTuple):
    kind: str
    before: Filed
    after: Filed


def histories(documents: QuerySet[Document]) -> Iterator[list[Filed]]:
    """Each company's filings by year. Those without a year come first."""
    # Asked for the read ones, SQLite would take the index of states in place of that of companies.
    rows = documents.exclude(state__in=set(Document.State) - {Document.State.READ}).exclude(company_id="")
    columns = (*Filed._fields[:-2], "placement__cluster", "placement__subcluster")
    filed = sorted(map(Filed._make, rows.values_list(*columns)), key=lambda f: (f.company_id, f.year or 0, f.name))
    return (list(history) for _, history in groupby(filed, lambda filing: filing.company_id))


def _comparable(history: Iterable[Filed]) -> list[Filed]:
    return [filing for filing in history if filing.cluster is not None and filing.year is not None]


def changes_in(history: Sequence[Filed]) -> list[Change]:
    """A filing that is set aside, or has no year, is passed over. Another template implies another author."""
    return [
        Change(AUTHOR if before.cluster == after.cluster else TEMPLATE, before, after)
        for before, after in pairwise(_comparable(history))
        if before.subcluster != after.subcluster
    ]


def _in_sum(history: Sequence[Filed]) -> tuple:
    kinds = [change.kind for change in changes_in(history)]
    years = [filing.year for filing in history if filing.year] or [None]  # type: ignore[list-item]
    name = next((filing.company_name for filing in reversed(history) if filing.company_name), "")
    figures = len(history), len(_comparable(history)), years[0], years[-1], history[-1].id
    return history[0].company_id, name, *figures, kinds.count(TEMPLATE), kinds.count(AUTHOR)


@transaction.atomic
def trace_companies(project: Project, progress: Progress = silent) -> None:
    Clustering.objects.select_for_update().get_or_create(project=project)
    _store(project, project.documents.all(), project.companies.all())


def trace_companies_of(project: Project, document_ids: Collection[int]) -> None:
    """Those of some documents that have moved. Use it under `lock_clustering`."""
    if len(document_ids) > _MOST_TRACED_SINGLY:
        trace_companies(project)
        return
    numbers = set(Document.objects.filter(pk__in=document_ids).values_list("company_id", flat=True))
    _store(project, project.documents.filter(company_id__in=numbers), project.companies.filter(number__in=numbers))


def trace_lost_filings(project: Project) -> None:
    """A filing that was deleted, or that now names another company, shows only in a total that is too large."""
    counted = project.companies.aggregate(total=Sum("filings", default=0))["total"]
    if counted != project.documents.read().exclude(company_id="").count():
        trace_companies(project)


def _store(project: Project, documents: QuerySet[Document], companies: QuerySet[Company]) -> None:
    present = {row[0]: row for row in map(_in_sum, histories(documents))}
    stored = {row[0]: row for row in companies.values_list(*_COMPANY_FIELDS)}
    for batch in in_batches(stored.keys() - present.keys()):
        project.companies.filter(number__in=batch).delete()
    changed = ((project.pk, *row) for number, row in present.items() if row != stored.get(number))
    insert_rows(Company, ["project", *_COMPANY_FIELDS], changed, key=2)


@dataclass(frozen=True)
class Loyalty:
    companies: int
    followed: int  # with two or more filings to compare
    changed: int
    template_changes: int
    author_changes: int

    @property
    def stayed(self) -> int:
        return self.followed - self.changed


def loyalty_of(companies: QuerySet[Company]) -> Loyalty:
    figures = companies.aggregate(
        companies=Count("pk"),
        followed=Count("pk", filter=Q(clustered__gt=1)),
        changed=Count("pk", filter=CHANGED),
        templates=Sum("template_changes", default=0),
        authors=Sum("author_changes", default=0),
    )
    return Loyalty(template_changes=figures.pop("templates"), author_changes=figures.pop("authors"), **figures)


def write_changes(project: Project, file: TextIO) -> None:
    rows = csv.writer(file)
    rows.writerow(_CHANGE_COLUMNS)
    changed = project.companies.filter(CHANGED).values("number")
    for history in histories(project.documents.filter(company_id__in=changed)):
        for kind, before, after in changes_in(history):
            cells = (after.company_id, after.company_name, kind, *before[3:], *after[3:])
            rows.writerow([never_a_formula(cell) if isinstance(cell, str) else cell for cell in cells])
