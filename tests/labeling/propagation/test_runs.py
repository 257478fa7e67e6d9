import json
from io import StringIO

import pytest
from django.core.management import call_command

from annexa.models import Job
from annexa.progress import silent
from clustering.models import Cluster, Placement
from ingest.models import Document, StoredReading
from labeling.annotation.changes import Change, Mark, Operation
from labeling.annotation.edits import edit_documents
from labeling.annotation.entity_types import create_type
from labeling.annotation.lifecycle import finish_document, reopen_document
from labeling.lookup import knowledge_of
from labeling.models import Annotation, Label, Propagation, Proposal, SlotConflict, UnknownPassage
from labeling.propagation import sampling
from labeling.propagation.runs import propagate_from, propagate_project
from labeling.propagation.settings import PropagationSettings
from tests.labeling.changes import apply_change
from tests.labeling.propagation.marked_up import OTHER, TYPES, annex, labelled
from tests.samples import add_document, find, run_jobs

NOVEL = "A supplier has sued Torkel Services S.A. for EUR 80,000.00 over a contract of 3 May 2019."
TEXTS = {
    "source": annex(),
    "sibling": annex(**OTHER, extra=NOVEL),
    "cousin": annex(company="Galix Lux S.A.", date="9 May 1999", capital="EUR 75,000.00"),
    "stranger": annex(company="Olfer S.A.", date="2 March 2010", capital="EUR 9,000.00", order="capital general"),
}


class Filings:
    """Three documents of one cluster, and a stranger that shares two of their sections."""

    def __init__(self, project):
        self.project = project
        self.types = {name: create_type(project, name, is_passage=name == "RISK") for name in TYPES}
        self.documents, self.labels = {}, {}
        ours, theirs = Cluster.objects.create(project=project), Cluster.objects.create(project=project)
        for name, text in TEXTS.items():
            case = labelled(text)
            self.documents[name] = add_document(project, name, case.filing)
            self.labels[name] = [Mark(self.types[TYPES[kind]].pk, start, end) for kind, start, end in case.labels]
            Placement.objects.create(document=self.documents[name], cluster=theirs if name == "stranger" else ours)

    def finish(self, name, without=""):
        marks = [mark for mark in self.labels[name] if not without or mark.type_id != self.types[without].pk]
        apply_change(self.project, None, self.documents[name], Change(added=marks), kind="import", notify=False)
        Proposal.objects.filter(document=self.documents[name]).delete()
        finish_document(self.project, None, self.documents[name])

    def propagated(self, name, type_name):
        proposals = self.documents[name].proposals.filter(entity_type=self.types[type_name], suggestion=False)
        return list(proposals.values_list("text", flat=True))

    def edit(self, user, kind, name, type_name, text):
        document = self.documents[name]
        operation = Operation(kind, document.pk, self.types[type_name].pk, *find(document.filing().reading, text))
        edit_documents(self.project, user, [operation])


@pytest.fixture
def filings(project):
    filings = Filings(project)
    filings.finish("source")
    return filings


def stored():
    fields = ("document__name", "entity_type__name", "start", "end", "confidence", "source_document__name")
    return (
        sorted(Proposal.objects.values_list(*fields, "suggestion", "source_start"), key=str),
        sorted(Propagation.objects.values_list("document__name", "known"), key=str),
        sorted(UnknownPassage.objects.values_list("document__name", "start", "score")),
    )


def test_a_finish_updates_its_cluster_and_the_full_pass_reaches_the_others(project, filings):
    assert propagate_from(project, silent, filings.documents["source"].pk) == {"reached": 2}
    assert filings.propagated("sibling", "DATE") == ["17 June 2004"]
    assert filings.propagated("stranger", "DATE") == []
    run_jobs()
    assert filings.propagated("stranger", "DATE") == ["2 March 2010"]
    assert not filings.documents["source"].proposals.exists()


def test_a_quick_run_is_always_followed_by_a_full_pass(project, filings):
    run_jobs()
    propagate_from(project, silent, filings.documents["source"].pk)
    assert project.jobs.get(state=Job.State.QUEUED).function.endswith("propagate_project")


def test_a_quick_run_keeps_what_the_cluster_owes_to_others(project, filings):
    run_jobs()
    propagate_from(project, silent, filings.documents["stranger"].pk)
    assert filings.propagated("stranger", "DATE") == ["2 March 2010"]


def test_a_quick_run_takes_no_label_away_for_want_of_a_source(project, filings, reviewer, monkeypatch):
    run_jobs()
    filings.edit(reviewer, "add", "cousin", "DATE", "9 May 1999")
    monkeypatch.setattr(sampling, "TOKENS_FROM_CLUSTER", 0)
    propagate_from(project, silent, filings.documents["cousin"].pk)
    assert filings.propagated("sibling", "CAPITAL") == ["EUR 31,000.00"]


def test_a_long_filing_does_not_crowd_the_other_sources_out_of_a_quick_run(project, filings, reviewer):
    Document.objects.filter(name="cousin").update(annex_tokens=150_000)
    filings.edit(reviewer, "add", "cousin", "DATE", "9 May 1999")
    propagate_from(project, silent, filings.documents["cousin"].pk)
    assert filings.propagated("sibling", "CAPITAL") == ["EUR 31,000.00"]


def test_a_proposal_carries_its_source_and_the_rest_is_known_or_not(project, filings):
    run_jobs()
    source, sibling = filings.documents["source"], filings.documents["sibling"]
    proposal = sibling.proposals.get(text="17 June 2004")
    assert proposal.source_document == source
    assert source.filing().reading.text(proposal.source_start, proposal.source_end) == "4 April 1983"
    assert not proposal.odd_shape
    reading = sibling.filing().reading
    unknown = knowledge_of(project, [sibling.pk])[sibling.pk].unknown([filings.types["DATE"].pk], len(reading))
    assert [reading.text(*passage) for passage in unknown] == [NOVEL]
    assert [passage.text for passage in sibling.unknown_passages.all()] == [NOVEL]


def test_removing_a_source_label_withdraws_what_came_from_it(project, filings, reviewer):
    run_jobs()
    filings.edit(reviewer, "remove", "source", "CAPITAL", "EUR 12,500.00")
    run_jobs()
    assert filings.propagated("sibling", "CAPITAL") == filings.propagated("stranger", "CAPITAL") == []
    assert filings.propagated("sibling", "DATE") == ["17 June 2004"]


def test_a_reopened_source_no_longer_vouches_for_unlabelled_text(project, filings):
    run_jobs()
    reopen_document(project, None, filings.documents["source"])
    run_jobs()
    sibling = filings.documents["sibling"]
    reading = sibling.filing().reading
    unknown = knowledge_of(project, [sibling.pk])[sibling.pk].unknown([filings.types["DATE"].pk], len(reading))
    assert any("10 August 1915" in reading.text(*passage) for passage in unknown)


def test_without_sources_everything_is_cleared(project, filings):
    run_jobs()
    filings.documents["source"].annotations.all().delete()
    assert propagate_project(project, silent) == {"propagated": 0, "suggested": 0, "sources": 0}
    assert stored() == ([], [], [])


def test_a_rejection_is_never_proposed_again_and_makes_the_slot_doubtful_in_siblings(project, filings, reviewer):
    run_jobs()
    filings.edit(reviewer, "reject", "sibling", "CAPITAL", "EUR 31,000.00")
    run_jobs()
    assert not filings.documents["sibling"].proposals.filter(text="EUR 31,000.00").exists()
    assert filings.documents["cousin"].proposals.get(text="EUR 75,000.00").suggestion


def test_an_audited_document_teaches_nothing_and_is_labelled_like_any_other(project, filings):
    run_jobs()
    before = stored()
    filings.finish("cousin", without="DATE")
    cousin = filings.documents["cousin"]
    Propagation.objects.filter(document=cousin).delete()
    for purpose in (Annotation.Purpose.AUDIT, Annotation.Purpose.SECOND):
        blind = Annotation.objects.create(document=cousin, reading=cousin.reading, purpose=purpose, state="finished")
        Label.objects.create(annotation=blind, entity_type=filings.types["NUMBER"], start=0, end=1, text="1")
    run_jobs()
    assert stored() == before


def test_the_result_does_not_depend_on_history(project, filings, reviewer):
    run_jobs()
    before = stored()
    filings.edit(reviewer, "remove", "source", "DATE", "4 April 1983")
    run_jobs()
    assert stored() != before
    filings.edit(reviewer, "add", "source", "DATE", "4 April 1983")
    run_jobs()
    assert stored() == before


def test_unchanged_documents_are_not_written_again(project, filings):
    run_jobs()
    ids = set(Proposal.objects.values_list("pk", flat=True))
    propagate_project(project, silent)
    assert set(Proposal.objects.values_list("pk", flat=True)) == ids


def test_the_threshold_parts_labels_from_suggestions(project, filings):
    usual = propagate_project(project, silent)
    project.store_settings(PropagationSettings(threshold=1.0))
    assert propagate_project(project, silent) == usual | {"propagated": 0, "suggested": sum(usual.values()) - 1}


def once_learnt(action):
    """A progress function that acts after the run has read its sources, and before it writes."""
    waiting = [action]

    def progress(done, total, stage=""):
        if stage == "Propagating labels" and waiting:
            waiting.pop()()

    return progress


@pytest.mark.parametrize("later_run", ["quick", "full", "clearing"])
def test_a_stale_run_does_not_overwrite_a_later_one(project, filings, later_run):
    def overtake():
        Label.objects.filter(entity_type=filings.types["DATE"]).delete()
        if later_run == "clearing":
            Annotation.objects.all().delete()
        if later_run == "quick":
            propagate_from(project, silent, filings.documents["source"].pk)
        else:
            propagate_project(project, silent)

    propagate_project(project, once_learnt(overtake))
    assert filings.propagated("sibling", "DATE") == []


@pytest.mark.parametrize("victim", ["source", "sibling", "type"])
def test_a_deletion_during_a_run_does_no_harm(project, filings, victim):
    def delete():
        filings.types["DATE"].delete() if victim == "type" else filings.documents[victim].delete()

    propagate_project(project, once_learnt(delete))
    propagate_project(project, silent)
    assert filings.propagated("cousin", "CAPITAL") == ([] if victim == "source" else ["EUR 75,000.00"])


def test_a_document_that_is_read_again_during_a_run_gets_no_labels_for_its_old_tokens(project, filings):
    sibling = filings.documents["sibling"]

    def read_again():
        old = sibling.reading
        new = StoredReading.objects.create(document=sibling, version=2, packed=old.packed, page_kinds=old.page_kinds)
        Document.objects.filter(pk=sibling.pk).update(reading=new)

    propagate_project(project, once_learnt(read_again))
    assert not Propagation.objects.filter(document=sibling).exclude(reading__version=2).exists()


def test_finished_documents_that_disagree_on_a_slot_are_in_conflict(project, filings):
    filings.finish("sibling")
    filings.finish("cousin", without="DATE")
    run_jobs()
    conflict = SlotConflict.objects.get()
    assert (conflict.entity_type.name, conflict.votes) == ("DATE", 2)
    assert conflict.text in ("4 April 1983", "17 June 2004")
    assert (conflict.other_document.name, conflict.other_text, conflict.other_entity_type) == (
        "cousin",
        "9 May 1999",
        None,
    )
    date = next(mark for mark in filings.labels["cousin"] if mark.type_id == filings.types["DATE"].pk)
    apply_change(project, None, filings.documents["cousin"], Change(added=[date]), kind="import", notify=False)
    propagate_project(project, silent)
    assert not SlotConflict.objects.exists()


def test_the_command_prints_the_counts(project, filings):
    output = StringIO()
    call_command("propagate", "--json", stdout=output)
    counts = json.loads(output.getvalue())
    assert counts["propagated"] == Proposal.objects.filter(suggestion=False).count() > 0
    assert counts["suggested"] == Proposal.objects.filter(suggestion=True).count()
