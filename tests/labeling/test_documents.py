import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from clustering.models import Cluster, Placement
from ingest.models import PageImage
from ingest.packing import pack_filing
from ingest.store import store_first_readings
from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents
from labeling.annotation.entity_types import create_type
from labeling.annotation.lifecycle import finish_document
from labeling.models import Label, Propagation, Proposal
from tests.ingest.given_files import annex, give
from tests.samples import add_document, make_filing


@pytest.fixture
def company(project):
    return create_type(project, "Company")


def label(project, user, document, entity_type):
    edit_documents(project, user, [Operation("add", document.pk, entity_type.pk, 2, 3)])


def propose(document, entity_type, **fields):
    Propagation.objects.create(document=document, reading=document.reading)
    Proposal.objects.create(document=document, entity_type=entity_type, start=2, end=3, confidence=0.9, **fields)


def test_search_and_filters(project, annotator, company, client_of, django_assert_max_num_queries):
    finished = add_document(project, "a.pdf", "La société Alpha", company_name="Épargne S.A.")
    begun = add_document(project, "b.pdf", "La société Beta")
    propagated = add_document(project, "c<i>.pdf", make_filing("Die Gesellschaft Gamma", language="de"))
    suggested = add_document(project, "d.pdf", "La société Delta")
    label(project, annotator, finished, company)
    finish_document(project, annotator, finished)
    label(project, annotator, begun, create_type(project, "Person"))
    begun.annotations.update(user=annotator)
    propose(propagated, company)
    propose(suggested, company, suggestion=True)
    cluster = Cluster.objects.create(project=project, size=2)
    for document, place in [(finished, cluster), (begun, cluster), (propagated, None)]:
        Placement.objects.create(document=document, cluster=place)
    client, address = client_of(annotator), reverse("documents", args=[project.pk])

    def listed(**filters):
        return "".join(row["document"].name[0] for row in client.get(address, filters).context["rows"])

    assert (listed(), listed(q="SOCIETE"), listed(q="d.pdf"), listed(q="Épargne")) == ("abcd", "abd", "d", "a")
    assert [listed(state=state) for state in ("finished", "in-progress", "unlabelled")] == ["a", "b", "cd"]
    assert (listed(cluster=cluster.pk), listed(cluster="none"), listed(language="de")) == ("ab", "c", "c")
    assert (listed(entity_type=company.pk), listed(entity_type=company.pk, q="société")) == ("ac", "a")
    with django_assert_max_num_queries(24):
        response = client.get(address)
    assert [(row["own"], row["propagated"]) for row in response.context["rows"]] == [(1, 0), (1, 0), (0, 1), (0, 0)]
    assert "c&lt;i&gt;.pdf" in response.text
    assert client.get(address, {"cluster": "x"}).status_code == 400


def test_deleting_says_what_goes_and_removes_the_files(
    project, manager, reviewer, company, client_of, django_capture_on_commit_callbacks
):
    give(project, {"a.pdf": annex("Alpha"), "copy.pdf": annex("Alpha")})
    document = project.documents.get(name="a.pdf")
    store_first_readings([(document, pack_filing(make_filing("La société Alpha")))])
    label(project, manager, document, company)
    finish_document(project, manager, document)
    propose(add_document(project, "b.pdf", "La société Beta"), company, source_document=document)
    client, address = client_of(manager), reverse("delete-document", args=[project.pk, document.pk])
    client.get(reverse("page-image", args=[project.pk, document.pk, 1]), {"width": 240})
    files = [document.original, PageImage.objects.get().file]
    assert all(map(default_storage.exists, files))

    warning = client.get(address).text
    assert all(part in warning for part in ("1 label that people made", "copy.pdf", "taught 1 other document"))
    assert client_of(reviewer).post(address).status_code == 403
    with django_capture_on_commit_callbacks(execute=True):
        client.post(address)
    assert [document.name for document in project.documents.all()] == ["b.pdf"]
    assert not Label.objects.exists() and not any(map(default_storage.exists, files))
    assert project.jobs.filter(function="labeling.workflow.follow_documents").exists()
