"""Walks every URL as a stranger, an outsider and each role. A URL that is not listed here fails the test."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import reverse

from annexa.accounts.links import invitation_link
from annexa.api.reference import openapi
from annexa.api.tokens import create_token
from annexa.jobs import documents_changed
from annexa.models import Role
from annexa.progress import silent
from clustering import decisions
from clustering.models import Placement
from clustering.runs import cluster_project
from ingest.intake import take_in
from ingest.sources import files_uploaded
from labeling.annotation.entity_types import create_type
from labeling.annotation.flags import flag_document
from labeling.export import transfers
from labeling.export.options import ExportOptions
from labeling.models import Annotation, Flag, Label, Settlement, StrayLabel
from tests.main_job import invent
from tests.samples import add_document, run_jobs
from tests.urls import routes

MARKUP = "<img src=x onerror=alert(1)>"
ANYONE = "sign-in one-time-link"
SIGNED_IN = """start projects new-project sign-out account api-tokens revoke-api-token
    api-reference api-schema api-projects api-no-such-endpoint"""
# The least role for each page of a project. "name:post" is for a form that needs more than its page does.
PAGES = {
    Role.ANNOTATOR: """home jobs documents document-pages page-image original
        clusters set-aside cluster author document companies company author-changes
        label-next workspace workspace-session workspace-next workspace-reach workspace-content workspace-catch-up
        workspace-edit workspace-flag workspace-excerpt workspace-upcoming entity-types
        queue queue-refresh queue-passages selection-settings""",
    Role.REVIEWER: """cluster-choices merge-review merge-pair cluster-decide cluster-decisions cluster-undo evaluation
        ground-truth-file threshold-sweep author-changes-file
        flags flag-resolve stray-dismiss review review-decide review-undo
        conflicts conflict-resolve conflict-undo agreement agreement-settle agreement-unsettle
        audit audit-draw audit-withdraw""",
    Role.MANAGER: """resume team invite withdraw-invitation change-role remove-member reset-password
        cancel-job retry-job project-settings delete-project
        upload upload-status upload-retry upload-dismiss reading-settings delete-document
        cluster-append clustering-settings entity-types:post
        entity-types-start entity-type entity-type-merge entity-type-delete entity-type-queue workspace-leave-out
        queue-find pin queue-languages selection-settings:post agreement-share propagation-settings
        exports export download-export download-export-report export-again delete-export imports import""",
}
LEAST_ROLE = {name: role for role, names in PAGES.items() for name in names.split()}


def requests_in_project():
    """Each URL's name, parameters, method and least role. The API's roles are those that its schema publishes."""
    published = openapi()["paths"]
    for name, parameters in routes():
        if "project_id" not in parameters:
            continue
        if name in LEAST_ROLE:
            yield name, parameters, "get", LEAST_ROLE[name]
            yield name, parameters, "post", LEAST_ROLE.get(f"{name}:post", LEAST_ROLE[name])
        else:
            path = reverse(name, kwargs=dict.fromkeys(parameters, 0)).replace("/0/", "/{}/")
            for method, operation in published[path.format(*(f"{{{each}}}" for each in parameters))].items():
                yield name, parameters, method, Role[operation["x-least-role"].upper()]


@pytest.fixture
def ids(project, annotator, reviewer, manager):
    """One of everything, with markup wherever users' text goes."""
    project.name = MARKUP
    project.save()
    archive, labels = invent(6, templates=1)
    take_in(
        project, files_uploaded([SimpleUploadedFile("filings.zip", archive), SimpleUploadedFile("bad.pdf", b"x")], ())
    )
    add_document(project, f"aside {MARKUP}", f"# {MARKUP}\n{MARKUP}")
    run_jobs()
    imported = transfers.start_import(project, manager, SimpleUploadedFile("labels.jsonl", labels))
    run_jobs()
    export = transfers.start_export(project, manager, ExportOptions("jsonl"))
    run_jobs()
    placement = Placement.objects.exclude(cluster=None).filter(document__annotations=None).first()
    document, entity_type = placement.document, project.entity_types.first()
    for each in project.documents.all():
        each.name, each.company_name, each.company_id = f"{each.pk} {MARKUP}", MARKUP, MARKUP
        each.save()
    project.documents.refused().update(refusal=MARKUP)
    project.clusters.update(name=MARKUP)
    project.entity_types.filter(pk=entity_type.pk).update(name=MARKUP, guideline=MARKUP)
    for labelled in project.documents.all():
        labelled.proposals.update(text=MARKUP)
    decision = decisions.confirm(project, reviewer, "cluster", decisions.Seen(placement.cluster_id))
    flag_document(project, annotator, document, MARKUP)
    finished = Annotation.objects.get(state="finished")
    second = Annotation.objects.create(
        document=finished.document, reading=finished.reading, purpose="second", user=reviewer
    )
    invitation_link(project, Role.ANNOTATOR, MARKUP, manager)
    create_token(manager, MARKUP)
    job = documents_changed(project)
    project.jobs.filter(pk=job.pk).update(error=MARKUP)
    return {
        "project_id": project.pk,
        "document_id": document.pk,
        "number": 1,
        "cluster_id": placement.cluster_id,
        "subcluster_id": placement.subcluster_id,
        "decision_id": decision.pk,
        "type_id": entity_type.pk,
        "flag_id": Flag.objects.get().pk,
        "stray_id": StrayLabel.objects.create(annotation=finished, entity_type=entity_type, text=MARKUP).pk,
        "settlement_id": Settlement.objects.create(second_opinion=second, start=0, end=1).pk,
        "job_id": job.pk,
        "export_id": export.pk,
        "import_id": imported.pk,
        "link_id": project.links.get().pk,
        "membership_id": annotator.memberships.get().pk,
    }


def send(client, method, name, parameters, ids):
    with transaction.atomic():
        path = reverse(name, kwargs={each: ids[each] for each in parameters})
        query = {"level": "cluster", "first": ids["cluster_id"]} if name == "cluster-choices" else {}
        response = getattr(client, method)(path, query_params=query)
        transaction.set_rollback(True)
    return response


def test_every_url_is_known():
    in_project = {name for name, parameters in routes() if "project_id" in parameters and not name.startswith("api-")}
    assert in_project == {name.removesuffix(":post") for name in LEAST_ROLE}
    assert {name for name, parameters in routes() if "project_id" not in parameters} == {
        *f"{ANYONE} {SIGNED_IN}".split()
    }


def test_pages_outside_projects_need_a_sign_in(db):
    for name, parameters in routes():
        for method in ("get", "post") if name in SIGNED_IN.split() else ():
            response = send(Client(), method, name, parameters, {"token_id": 1})
            assert response.status_code in (401, 404) or response.url.startswith(reverse("sign-in")), name


def test_no_one_gets_in_where_they_do_not_belong(ids, annotator, reviewer, manager, outsider, client_of):
    members = {
        Role.ANNOTATOR: client_of(annotator),
        Role.REVIEWER: client_of(reviewer),
        Role.MANAGER: client_of(manager),
    }
    stranger, intruder = Client(), client_of(outsider)
    through_own_project = ids | {"project_id": outsider.memberships.get().project_id}
    faults = []

    def expect(who, allowed):
        if response.status_code not in allowed:
            faults.append(f"{who}: {method} {name} gave {response.status_code}")

    # Reading comes first, since a deleted file does not come back with the transaction.
    for name, parameters, method, least in sorted(requests_in_project(), key=lambda request: request[2] != "get"):
        response = send(stranger, method, name, parameters, ids)
        if not response.get("Location", "").startswith(reverse("sign-in")):
            expect("stranger", [401])
        response = send(intruder, method, name, parameters, ids)
        if response.status_code == 405:
            continue
        expect("outsider", [404])
        if len(parameters) > 1:
            response = send(intruder, method, name, parameters, through_own_project)
            # An empty body may be refused before the id is looked up.
            expect("outsider, through their own project", [404] if method == "get" else [400, 404, 415])
        for role, client in members.items():
            response = send(client, method, name, parameters, ids)
            success = [200, 204, 302] if method == "get" else [200, 201, 202, 204, 302, 400, 404, 409, 415]
            expect(role.label, [403] if role < least else success)
            faults += [f"{role.label}: {method} {name} {fault}" for fault in unsafe_in(response)]
    assert not faults, "\n".join(faults)


def unsafe_in(response):
    if "default-src 'self'" not in response["Content-Security-Policy"]:
        yield "has no content security policy"
    if response.streaming:
        kind = response["Content-Type"]
        if not kind.startswith("image/") and not response["Content-Disposition"].startswith("attachment"):
            yield "is not an attachment"
    elif response.get("Content-Type", "").startswith("text/html"):
        if MARKUP in response.text:
            yield "shows users' text as markup"
        if re.search(r'<script(?![^>]*(src=|type="application/json"))|<style|\shx-on', response.text):
            yield "has an inline script or style"


def test_ids_from_another_project_are_refused_in_bodies(project, outsider, client_of):
    """In a project of their own, the outsider mixes this project's ids into otherwise valid requests."""

    def fill(filled):
        text = "\n".join(
            f"# {title}\nLe texte de la note sur {title}." for title in ["Objet", "Capital", "Dettes", "Impôts"]
        )
        documents = [add_document(filled, f"{number}.pdf", f"{text}\nNuméro {number}") for number in range(3)]
        cluster_project(filled, silent)
        document = filled.documents.get(pk=documents[0].pk)
        kind = create_type(filled, "NAME").pk
        return {
            "document": document.pk,
            "reading": document.reading_id,
            "type": kind,
            "cluster": document.placement.cluster_id,
        }

    own_project, client = outsider.memberships.get().project, client_of(outsider)
    foreign, own = fill(project), fill(own_project)

    def bodies(ids):
        """For each request: the ids that its body holds, and how to send it."""
        reading = (own if ids["document"] == own["document"] else foreign)["reading"]
        grid = [
            ["add", own["document"], own["reading"], own["type"], 0, 1, 1],
            ["add", ids["document"], reading, ids["type"], 2, 3, 1],
        ]
        mark = {"type": ids["type"], "start": 0, "end": 1}
        edit = {"uid": "a", "kind": "add", "readingId": ids["reading"], "change": {"added": [mark]}}
        check = edit | {"kind": "check", "change": {"checked": [{"types": [ids["type"]], "ranges": [[0, 5]]}]}}
        sourced = edit | {
            "change": {"added": [mark | {"accepted": True, "confidence": 1, "sourceId": ids["document"]}]}
        }
        operation = {"kind": "add", "entity_type": ids["type"], "start": 0, "end": 1}
        split = {"action": "split", "level": "cluster", "first": ids["cluster"], "documents": [ids["document"]]}
        yield "document type", "review-decide", [], {"uid": "a", "values": json.dumps(grid)}
        yield "type reading", "workspace-edit", [own["document"]], json.dumps(edit)
        yield "type", "workspace-edit", [own["document"]], json.dumps(check)
        # A source that is not found is dropped, so that its label is not lost with it.
        yield "", "workspace-edit", [own["document"]], json.dumps(sourced)
        yield (
            "type",
            "api-labels",
            [own["document"]],
            json.dumps({"reading": own["reading"], "operations": [operation]}),
        )
        yield "cluster document", "cluster-decide", [], split
        yield "cluster", "api-exports", [], json.dumps({"format": "jsonl", "clusters": [ids["cluster"]]})

    def statuses(ids):
        for held, name, arguments, body in bodies(ids):
            options = {"content_type": "application/json"} if isinstance(body, str) else {}
            with transaction.atomic():
                response = client.post(reverse(name, args=[own_project.pk, *arguments]), body, **options)
                assert not Label.objects.filter(source_document=foreign["document"]).exists()
                transaction.set_rollback(True)
            yield held.split(), name, response.status_code

    assert [(name, status) for _, name, status in statuses(own) if status >= 400] == []
    for key in own:
        for held, name, status in statuses(own | {key: foreign[key]}):
            assert key not in held or 400 <= status < 500, (name, key)
