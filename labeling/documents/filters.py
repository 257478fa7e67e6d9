"""Finds a project's documents by their text, cluster, state, language and labels."""

from django.db.models import Prefetch, Q, QuerySet, TextChoices

from annexa.models import Project
from ingest.models import Document, DocumentQuerySet
from ingest.search import text_holds
from labeling.models import Annotation, Label, Proposal


class Standing(TextChoices):
    """How far the work on a read document has come. Each document has exactly one."""

    UNLABELLED = "unlabelled", "Not started"
    IN_PROGRESS = "in-progress", "In progress"
    FINISHED = "finished"
    SKIPPED = "skipped"


def _begun() -> QuerySet[Annotation]:
    """An open annotation that is nobody's only holds decisions from the review grid."""
    canonical = Annotation.objects.filter(purpose=Annotation.Purpose.CANONICAL)
    return canonical.exclude(state=Annotation.State.OPEN, user=None)


def with_standing(documents: DocumentQuerySet) -> DocumentQuerySet:
    """Fetches each one's placement, and what `standing_of` needs, for only those that are shown."""
    begun = Prefetch("annotations", _begun().only("document", "state"), "begun")
    return documents.prefetch_related(begun, "placement")


def standing_of(document: Document) -> Standing:
    for annotation in vars(document)["begun"]:
        return Standing.IN_PROGRESS if annotation.state == Annotation.State.OPEN else Standing(annotation.state)
    return Standing.UNLABELLED


def _standing(documents: DocumentQuerySet, standing: str) -> DocumentQuerySet:
    if standing == Standing.UNLABELLED:
        return documents.exclude(pk__in=_begun().values("document"))
    state = Annotation.State.OPEN if standing == Standing.IN_PROGRESS else standing
    return documents.filter(pk__in=_begun().filter(state=state).values("document"))


def find_documents(
    project: Project,
    *,
    q: str = "",
    name: str = "",
    state: str = Document.State.READ,
    standing: str = "",
    cluster: int | None = None,
    subcluster: int | None = None,
    set_aside: bool = False,
    language: str = "",
    entity_type: int | None = None,
) -> DocumentQuerySet:
    """In the order of their names. `q` is looked for in the text, the name and the company."""
    documents = project.documents.filter(state=state)
    if name:
        documents = documents.filter(name=name)
    if q := q.strip():
        named = Q(name__icontains=q) | Q(company_name__icontains=q) | Q(company_id__iexact=q)
        documents = documents.filter(text_holds(q) | named)
    if standing:
        documents = _standing(documents.read(), standing)
    if cluster is not None:
        documents = documents.filter(placement__cluster=cluster)
    if subcluster is not None:
        documents = documents.filter(placement__subcluster=subcluster)
    if set_aside:
        documents = documents.filter(placement__isnull=False, placement__cluster=None)
    if language:
        documents = documents.filter(language=language)
    if entity_type is not None:
        labelled = Label.objects.filter(entity_type=entity_type, annotation__purpose=Annotation.Purpose.CANONICAL)
        propagated = Proposal.objects.filter(entity_type=entity_type, suggestion__in=[False])
        documents = documents.filter(
            Q(pk__in=propagated.values("document")) | Q(pk__in=labelled.values("annotation__document"))
        )
    return documents.order_by("name")
