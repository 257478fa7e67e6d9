import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from clustering.models import Cluster
from ingest.packing import pack_filing
from ingest.store import store_revision
from labeling.annotation.entity_types import create_type
from labeling.models import Annotation
from tests.api import Api
from tests.ingest.given_files import annex, as_uploads
from tests.samples import add_document, make_filing, run_jobs

TEXT = "# 1. Généralités\nLa société {} a été constituée pour une durée illimitée.\n# 2. Capital\nIl est libéré."


@pytest.fixture
def api(manager, project):
    return Api(manager, project)


@pytest.fixture
def document(project):
    return add_document(project, "a.pdf", TEXT.format("Alpha"))


def add(api, document, entity_type, start=5, end=6, **more):
    operation = {"kind": "add", "entity_type": entity_type.pk, "start": start, "end": end}
    return api.post(f"documents/{document.pk}/labels/", reading=document.reading_id, operations=[operation], **more)


def labels(api, document):
    return [label["text"] for label in api.get(f"documents/{document.pk}/labels/").json()["labels"]]


def test_an_upload_tells_what_became_of_each_file(api):
    files = {"x/a.pdf": annex("Alpha"), "b.pdf": annex("Alpha"), "empty.pdf": b"", "t.csv": b"document\nlost.pdf"}
    receipt = api.upload("uploads/", files=as_uploads(files), names=list(files)).json()
    assert receipt["job"]["active"] and len(receipt["documents"]) == 3
    assert receipt["duplicates"] == [{"document": "b.pdf", "same_as": "x/a.pdf"}]
    assert receipt["refused"] == [{"document": "empty.pdf", "reason": "The file is empty."}]
    assert [row["name"] for row in api.get("metadata-rows/?matched=false").json()["results"]] == ["lost.pdf"]
    [waiting] = api.get("documents/?state=waiting").json()["results"]
    assert api.get(f"documents/{waiting['id']}/original/").getvalue() == annex("Alpha")
    assert api.send("delete", f"documents/{waiting['id']}/").status_code == 204
    assert api.get("documents/?state=duplicate").json()["count"] == 0


def test_tokens_and_images(api, project):
    document = add_document(project, "a.pdf", make_filing("^ En-tête\nUn deux", "trois"))
    path = f"documents/{document.pk}/"
    tokens = api.get(path + "tokens/?number=1").json()["tokens"]
    assert [(token["index"], token["text"], token["stream"]) for token in tokens[:3]] == [
        *((0, "Un", "body"), (1, "deux", "body"), (3, "En", "header"))
    ]
    assert (
        api.client.get(api.address(path + "pages/2/image/"), headers={"Accept": "image/jpeg"}).content[:2]
        == b"\xff\xd8"
    )
    api.post(path + "page-kinds/", pages=[2], kind="form")
    assert [page["kind"] for page in api.get(path + "tokens/").json()["pages"]] == ["annex", "form"]


def test_an_edit_is_saved_once_and_can_be_undone(api, project, document):
    company = create_type(project, "Company")
    assert [add(api, document, company, uid="first").json() for _ in range(2)] == [{"uid": "first"}] * 2
    assert labels(api, document) == ["Alpha"] and api.get("documents/?standing=in-progress").json()["count"] == 1
    assert add(api, document, company, 4, 6).status_code == 409
    assert add(api, document, company, 500, 501).status_code == 400
    api.post("undo/", uid="first")
    assert labels(api, document) == []


def test_indices_into_an_earlier_reading_are_refused(api, project, document):
    company = create_type(project, "Company")
    store_revision(project.documents.get(), pack_filing(make_filing("Un mot de plus. " + TEXT.format("Alpha"))))
    assert add(api, document, company).status_code == 409 and labels(api, document) == []


def test_another_projects_type_is_refused(api, outsider, project, document):
    foreign = create_type(outsider.memberships.get().project, "Company")
    assert add(api, document, foreign).status_code == 400
    assert api.post(f"entity-types/{create_type(project, 'Own').pk}/merge/", into=foreign.pk).status_code == 404


def test_text_is_unknown_until_it_is_checked(api, project, document):
    create_type(project, "Company")
    path, on_reading = f"documents/{document.pk}/", {"reading": document.reading_id}
    count = len(document.filing().reading)
    api.post(path + "check/", ranges=[[0, 4]], **on_reading)
    assert api.get(path + "labels/").json()["unknown"] == [[4, count]]
    assert api.post(path + "finish/", confirm=[[9, 2]], **on_reading).status_code == 400
    api.post(path + "finish/", **on_reading)
    assert api.get(path + "labels/").json()["unknown"] == [] and api.get(path).json()["standing"] == "finished"
    assert api.get("status/").json()["counts"]["finished"] == 1 and api.get("audit/").json()["overall"] is None


def test_two_people_get_different_documents_and_no_blind_work(api, project, annotator, document):
    others = {add_document(project, name, TEXT.format(name)).pk for name in ("Beta", "Gamma")}
    Annotation.objects.create(document=document, reading=document.reading, purpose=Annotation.Purpose.AUDIT)
    assert {each.post("queue/next/").json()["document"] for each in (api, Api(annotator, project))} == others


def test_a_split_and_its_undoing(api, project, document):
    for name in ("Beta", "Gamma"):
        add_document(project, name, TEXT.format(name))
    api.post("clustering/")
    run_jobs()

    def sizes():
        return [cluster["size"] for cluster in api.get("clusters/").json()["results"]]

    [cluster] = api.get("clusters/").json()["results"]
    seen = {"id": cluster["id"], "revision": cluster["revision"]}
    assert api.post("decisions/", kind="split", first=seen).status_code == 400
    split = api.post("decisions/", kind="split", first=seen, documents=[document.pk]).json()
    assert sizes() == [2, 1] and api.post("decisions/", kind="confirm", first=seen).status_code == 409
    first, second = ({"id": pk} for pk in Cluster.objects.values_list("pk", flat=True))
    api.post(f"decisions/{split['id']}/undo/")
    assert sizes() == [3] and api.post("decisions/", kind="merge", first=first, second=second).status_code == 409


def test_clusters_are_kept_apart_or_merged(api, project, document):
    other = "# A) Allgemeines\nDie Gesellschaft wurde auf unbestimmte Zeit gegründet.\n# B) Kapital\nEs ist eingezahlt."
    add_document(project, "b.pdf", make_filing(other, language="de"))
    api.post("clustering/", rebuild=True)
    run_jobs()
    first, second = ({"id": cluster["id"]} for cluster in api.get("clusters/").json()["results"])
    apart = api.post("decisions/", kind="keep_apart", first=first, second=second).json()
    assert api.post("decisions/", kind="merge", first=first, second=second).status_code == 409
    api.post(f"decisions/{apart['id']}/undo/")
    assert api.post("decisions/", kind="merge", first=first, second=second).json()["made_by"] == "manager"
    assert [cluster["size"] for cluster in api.get("clusters/").json()["results"]] == [2]


def test_an_import_comes_out_in_an_export(api, document):
    start = TEXT.replace("# ", "").index("{}")
    line = {"document": "a.pdf", "entities": [{"label": "Company", "start": start, "end": start + 5}]}
    started = api.upload("imports/", file=SimpleUploadedFile("labels.jsonl", json.dumps(line).encode())).json()
    run_jobs()
    assert api.get(f"imports/{started['id']}/").json()["report"]["imported"] == 1
    path = f"exports/{api.post('exports/', format='csv').json()['id']}/"
    assert api.get(path + "file/").status_code == 400
    run_jobs()
    assert b"Alpha" in api.get(path + "file/").getvalue()


def test_a_section_that_is_left_out_stays_unknown(api, project, manager, document):
    create_type(project, "Company")
    address = f"documents/{document.pk}/"
    capital = api.get(address + "sections/").json()["results"][1]
    assert api.post(address + "sections/", key=capital["key"], left_out=True).status_code == 204
    listed = [(each["title"], each["left_out"]) for each in api.get(address + "sections/").json()["results"]]
    assert listed == [("1. Généralités", False), ("2. Capital", True)]
    api.post(address + "finish/", reading=document.reading_id)
    assert api.get(address + "labels/").json()["unknown"] == [[capital["start"], capital["end"]]]
    assert [(each["username"], each["documents"]) for each in api.get("throughput/").json()["results"]] == [
        (manager.username, 1)
    ]


def test_documents_are_queued_again_for_a_late_type(api, document):
    assert api.post("entity-types/starters/").status_code == 204
    api.post(f"documents/{document.pk}/finish/", reading=document.reading_id)
    late = api.post("entity-types/", name="Date").json()["id"]
    assert api.post(f"entity-types/{late}/queue-again/").json() == {"queued": 1}
    assert api.post("queue/next/").json()["document"] == document.pk
