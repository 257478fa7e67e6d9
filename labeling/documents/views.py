"""The list of documents, and deleting one."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe
from django.views.decorators.vary import vary_on_headers

from annexa.access import get_project
from annexa.errors import Refusal
from annexa.models import Project, Role
from ingest.models import Document, with_filings
from ingest.readers.settings import LANGUAGE_NAMES
from ingest.search_terms import first_hit, parse_query
from labeling.documents.filters import Standing, find_documents, standing_of, with_standing
from labeling.lookup import knowledge_of
from labeling.models import Label, Proposal

DOCUMENTS_AT_ONCE = 40
# A cluster's own page links to this list, so the smaller ones need not all be on offer.
CLUSTERS_ON_OFFER = 100
SET_ASIDE = "none"
TOKENS_AROUND_A_HIT = 8


class FiltersForm(forms.Form):
    q = forms.CharField(required=False)
    state = forms.ChoiceField(choices=Standing, required=False)
    cluster = forms.RegexField(rf"^([0-9]{{1,18}}|{SET_ASIDE})$", required=False)
    language = forms.CharField(max_length=8, required=False)
    entity_type = forms.IntegerField(min_value=0, max_value=10**18, required=False)


@require_safe
@vary_on_headers("HX-Target")
def documents(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    form = FiltersForm(request.GET)
    if not form.is_valid():
        raise Refusal(f"The list cannot be filtered by that {next(iter(form.errors)).replace('_', ' ')}.")
    chosen = form.cleaned_data
    cluster = int(chosen["cluster"]) if chosen["cluster"].isdigit() else None
    found = find_documents(
        project,
        q=chosen["q"],
        standing=chosen["state"],
        cluster=cluster,
        set_aside=chosen["cluster"] == SET_ASIDE,
        language=chosen["language"],
        entity_type=chosen["entity_type"],
    )
    # Counting costs as much as listing the ids, so one query does for both.
    page = Paginator(list(found.values_list("pk", flat=True)), DOCUMENTS_AT_ONCE).get_page(request.GET.get("page"))
    if request.headers.get("HX-Target") == "hits":
        return render(request, "labeling/documents/_hits.html", {"hits": _hits(list(page), chosen["q"])})
    context = {
        "page": page,
        "rows": _rows(project, list(page)),
        "chosen": chosen,
        "filtered": any(value not in ("", None) for value in chosen.values()),
    }
    if request.headers.get("HX-Target") == "found":
        return render(request, "labeling/documents/_found.html", context)
    clusters = list(project.clusters.order_by("-size", "pk")[:CLUSTERS_ON_OFFER])
    if cluster and all(cluster != offered.pk for offered in clusters):
        clusters += project.clusters.filter(pk=cluster)
    codes = project.documents.read().exclude(language="").values_list("language", flat=True).distinct()
    context |= {
        "clusters": clusters,
        "cluster": cluster,
        "standings": Standing.choices,
        "languages": sorted((LANGUAGE_NAMES.get(code, code), code) for code in codes),
        "entity_types": project.entity_types.all(),
        "waiting": project.documents.waiting().count(),
    }
    return render(request, "labeling/documents/list.html", context)


def _rows(project: Project, ids: list[int]) -> list[dict[str, Any]]:
    knowledge = knowledge_of(project, ids)
    rows = []
    for document in with_standing(Document.objects.filter(pk__in=ids).select_related("placement__cluster")):
        by_person = Counter(label.by_person for label in knowledge[document.pk].labels)
        counts = {"own": by_person[True], "propagated": by_person[False]}
        rows.append({"document": document, "standing": standing_of(document)} | counts)
    return sorted(rows, key=lambda row: ids.index(row["document"].pk))


def _hits(ids: list[int], query: str) -> Iterator[dict[str, Any]]:
    """The list asks for these once it is shown, since they need the tokens."""
    phrases = parse_query(query)
    for document, filing in with_filings(Document.objects.filter(pk__in=ids), batch_size=10):
        reading = filing.reading
        if found := first_hit(reading, phrases):
            start, end = found
            first, last = max(start - TOKENS_AROUND_A_HIT, 0), min(end + 2 * TOKENS_AROUND_A_HIT, len(reading))
            before = reading.text(first, start + 1).removesuffix(reading.words[start])
            after = reading.text(end - 1, last).removeprefix(reading.words[end - 1])
            around = {"before": before, "text": reading.text(start, end), "after": after}
            yield {"document": document, "at": f"{start}-{end}", "page": reading.page[start]} | around


@require_http_methods(["GET", "HEAD", "POST"])
def delete_document(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    from ingest.removal import delete_documents

    project = get_project(request, project_id, Role.MANAGER)
    document = get_object_or_404(project.documents, pk=document_id)
    if request.method == "POST":
        delete_documents(project, project.documents.filter(pk=document.pk))
        messages.success(request, f"{document.name} has been deleted.")
        return redirect("documents", project.pk)
    taught = Proposal.objects.filter(source_document=document)
    context = {
        "document": document,
        "labels": Label.objects.filter(annotation__document=document).count(),
        "annotations": document.annotations.count(),
        "proposals": document.proposals.count(),
        "taught": taught.values("document").distinct().count(),
        "duplicates": document.duplicates.order_by("name"),
    }
    return render(request, "labeling/documents/delete.html", context)
