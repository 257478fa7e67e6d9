"""The two runs: over one cluster, at once, and over the whole project."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, permutations

from django.db.models import Count

from annexa.models import Project
from annexa.progress import Progress
from clustering.rows import in_batches
from clustering.rules import split_clusters
from labeling import workflow
from labeling.lookup import passage_flags
from labeling.models import Proposal, SlotConflict
from labeling.propagation.engine import Propagator
from labeling.propagation.loading import DOCUMENTS_PER_BATCH, Entry, Holdings
from labeling.propagation.sampling import sample_for_vocabulary, sources_for_cluster, sources_for_project
from labeling.propagation.storing import Run, Superseded
from labeling.propagation.vocabulary import Vocabulary


def propagate_project(project: Project, progress: Progress) -> dict[str, int]:
    """The result depends only on the present documents, labels and clusters."""
    run, holdings = Run(project), Holdings(project)
    standings = holdings.standings()
    sources = sources_for_project(holdings.entries, standings)
    with suppress(Superseded):
        propagator = _label(run, holdings, sources, holdings.entries, progress)
        finished = {pk for pk, standing in standings.items() if standing.finished}
        run.complete(_conflicts(project, propagator, finished) if propagator else [])
    counts = Proposal.objects.filter(entity_type__project=project).values_list("suggestion").annotate(Count("pk"))
    by_kind = dict(counts.order_by())
    return {"propagated": by_kind.get(False, 0), "suggested": by_kind.get(True, 0), "sources": len(sources)}


def propagate_from(project: Project, progress: Progress, document_id: int) -> dict[str, int]:
    """Update one document's cluster, from the sources that matter most to it."""
    run, holdings = Run(project), Holdings(project)
    changed = next((entry for entry in holdings.entries if entry.id == document_id), None)
    if changed is None:
        return {"reached": 0}
    in_cluster = [entry for entry in holdings.entries if entry.cluster == changed.cluster]
    targets = [changed] if changed.cluster is None else in_cluster
    # What the cluster owes to other clusters must not go missing until the full pass.
    cited: Counter[int] = Counter()
    for ids in in_batches(entry.id for entry in targets):
        proposals = Proposal.objects.filter(document__in=ids)
        cited.update(dict(proposals.values_list("source_document").annotate(Count("pk")).order_by()))
    with suppress(Superseded):
        standings = holdings.standings()
        sources = sources_for_cluster(holdings.entries, standings, changed, cited)
        unread = {entry.id for entry in {*sources_for_project(holdings.entries, standings)} - {*sources}}
        run.spare([entry.id for entry in targets], unread)
        _label(run, holdings, sources, targets, progress)
    # This run may have started after the full pass that was queued with it.
    workflow.sources_changed(project)
    reached = Proposal.objects.filter(source_document=document_id, suggestion=False).exclude(document=document_id)
    return {"reached": reached.values("document").distinct().count()}


def _label(
    run: Run, holdings: Holdings, sources: Sequence[Entry], targets: Sequence[Entry], progress: Progress
) -> Propagator | None:
    flags = passage_flags(run.project)
    if not sources or not flags:
        for ids in in_batches((entry.id for entry in targets), DOCUMENTS_PER_BATCH):
            run.clear(ids)
        return None
    progress(0, len(targets), "Learning from people's labels")
    teachers = list(holdings.cases(sources, teaching=True))
    if not teachers:
        # They were deleted meanwhile, which queued another pass.
        raise Superseded
    others = holdings.cases(sample_for_vocabulary(targets, sources))
    propagator = Propagator(teachers, Vocabulary(case.filing for case in chain(teachers, others)), flags)
    done, disowned = 0, _disowned_sources(run.project, holdings, sources)
    # By id, which is how their rows lie in the database.
    for batch in holdings.batches(sorted(targets)):
        progress(done, len(targets), "Propagating labels")
        if batch:
            run.store(batch, propagator.find([case for _, case in batch]), disowned)
        done += len(batch)
    progress(len(targets), len(targets), "Propagating labels")
    return propagator


def _disowned_sources(project: Project, holdings: Holdings, sources: Sequence[Entry]) -> dict[int | None, set[int]]:
    """For each cluster with no finished document of its own, the sources that a reviewer split it from."""
    disowned: dict[int | None, set[int]] = defaultdict(set)
    if pairs := split_clusters(project):
        finished = {pk for pk, standing in holdings.standings().items() if standing.finished}
        independent = {entry.cluster for entry in holdings.entries if entry.id in finished}
        for cluster, other in chain.from_iterable(map(permutations, pairs)):
            if cluster not in independent:
                disowned[cluster].update(source.id for source in sources if source.cluster == other)
    return disowned


def _conflicts(project: Project, propagator: Propagator, finished: set[int]) -> list[SlotConflict]:
    rows = []
    for slot, one, other in propagator.conflicts(finished):
        fields = one._asdict() | {f"other_{name}": value for name, value in other._asdict().items()}
        rows.append(SlotConflict(project=project, slot=slot, **fields))
    return rows
