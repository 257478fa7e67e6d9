import re

import pytest
from django.test import Client
from django.urls import reverse
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from annexa.api.models import ApiToken
from annexa.api.reference import openapi
from annexa.jobs import documents_changed
from annexa.models import Role
from tests.api import Api
from tests.samples import add_document


def operations():
    for path, by_verb in openapi()["paths"].items():
        for verb, operation in by_verb.items():
            yield verb, path, operation


def test_a_token_is_shown_once_stored_as_a_hash_and_can_be_revoked(annotator, outsider, client_of):
    browser = client_of(annotator)
    secret = browser.post(reverse("api-tokens"), {"name": "Nightly"}).context["secret"]
    assert secret not in browser.get(reverse("api-tokens")).text and secret not in str(ApiToken.objects.values())

    def projects():
        return Client().get("/api/v1/projects/", headers={"Authorization": f"Bearer {secret}"})

    assert [project["name"] for project in projects().json()["results"]] == ["default"]
    revoke = reverse("revoke-api-token", args=[ApiToken.objects.exclude(last_used=None).get().pk])
    assert client_of(outsider).post(revoke).status_code == 404 and projects().status_code == 200
    browser.post(revoke)
    assert (projects().status_code, projects().json()) == (401, {"error": "This token is unknown or has been revoked."})


def test_a_token_opens_no_page_and_dies_with_its_account(project, annotator):
    api = Api(annotator, project)
    assert api.client.get(reverse("api-tokens")).status_code == 302
    annotator.is_active = False
    annotator.save()
    assert api.get("").status_code == 401


def test_a_session_needs_its_csrf_token(project, manager):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(manager)
    assert browser.get("/api/v1/projects/").status_code == 200
    assert browser.delete(f"/api/v1/projects/{project.pk}/").status_code == 403


def test_every_endpoint_keeps_out_strangers_and_lesser_roles(project, annotator, reviewer, outsider):
    people = {Role.ANNOTATOR: Api(annotator).client, Role.REVIEWER: Api(reviewer).client}
    stranger = Api(outsider).client
    for verb, path, operation in operations():
        address = re.sub(r"\{\w+\}", "1", path.replace("{project_id}", str(project.pk)))
        assert Client().generic(verb, address).status_code == 401, path
        if "{project_id}" in path:
            assert stranger.generic(verb, address).status_code == 404, path
            for role, client in people.items():
                if role < Role[operation["x-least-role"].upper()]:
                    assert client.generic(verb, address).status_code == 403, path


def test_ids_of_another_project_are_not_found(project, outsider):
    ids = {"document_id": add_document(project, "a.pdf", "Texte").pk, "job_id": documents_changed(project).pk}
    api = Api(outsider, outsider.memberships.get().project)
    for verb, path, operation in operations():
        if set(re.findall(r"\{(\w+)\}", path)) & set(ids) and "requestBody" not in operation:
            address = path.format(project_id=api.project.pk, number=1, **ids)
            assert api.client.generic(verb, address).status_code == 404, path


@pytest.mark.parametrize(
    "verb, path, body, status, cause",
    [
        ("get", "documents/?langauge=fr", None, 400, "'langauge' is unknown. The names are: page, page_size, q,"),
        ("get", "documents/?cluster=x", None, 400, "cluster: A valid integer is required."),
        ("get", "documents/?page=9", None, 404, "Invalid page."),
        ("get", f"documents/{10**30}/", None, 404, "It does not exist"),
        ("get", "documents", None, 404, "no such endpoint"),
        ("put", "documents/", None, 405, "not allowed"),
        ("post", "entity-types/", "{", 400, "JSON parse error"),
        ("post", "entity-types/", {"name": "A", "colour": "red"}, 400, "in the form #0072b2"),
        ("post", "decisions/", {"kind": "merge", "first": {"id": 0}}, 400, "first.id: Ensure"),
    ],
)
def test_errors_have_one_shape(project, manager, verb, path, body, status, cause):
    response = Api(manager, project).send(verb, path, body)
    assert response.status_code == status and list(response.json()) == ["error"] and cause in response.json()["error"]


def test_lists_come_in_pages_with_a_fixed_number_of_queries(project, annotator, django_assert_max_num_queries):
    for number in range(12):
        add_document(project, f"{number:02}.pdf", "Texte")
    api = Api(annotator, project)
    with django_assert_max_num_queries(8):
        first = api.get("documents/?page_size=10").json()
    second = api.client.get(first["next"]).json()
    assert (first["count"], second["next"]) == (12, None)
    assert [document["name"] for document in second["results"]] == ["10.pdf", "11.pdf"]


def test_jobs_are_polled_cancelled_and_retried(project, manager):
    api, path = Api(manager, project), f"jobs/{documents_changed(project).pk}/"
    assert api.get(path).json()["active"] and api.get("jobs/?active=true").json()["count"] == 1
    assert api.post(path + "cancel/").json()["state"] == "cancelled"
    assert api.post(path + "cancel/").status_code == 409 and api.get("jobs/?active=true").json()["count"] == 0
    assert api.post(path + "retry/").json()["state"] == "queued"


def test_the_schema_is_valid_and_the_reference_shows_all_of_it(annotator, client_of):
    validate_schema(Api(annotator).client.get(reverse("api-schema")).json())
    assert not GENERATOR_STATS
    page = client_of(annotator).get(reverse("api-reference")).text
    assert all(f'id="{operation["operationId"]}"' in page for _, _, operation in operations())
    assert "operations[].new_start" in page
