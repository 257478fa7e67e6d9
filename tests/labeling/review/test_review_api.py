import pytest

from labeling.annotation.flags import flag_document
from labeling.review import values
from tests.api import Api


@pytest.fixture
def api(reviewer, project):
    return Api(reviewer, project)


def operation(kind, value):
    return {"kind": kind} | {name: value[name] for name in ("document", "reading", "entity_type", "start", "end")}


def test_values_are_listed_most_doubtful_first_and_decided_across_documents(scene, api, monkeypatch):
    monkeypatch.setattr(values, "CARDS", 1)
    sure, unsure = scene.add("a.pdf", "Anne Roux"), scene.add("b.pdf", "Jean Petit")
    scene.propose(sure, scene.person, "Anne Roux", 0.9)
    scene.propose(unsure, scene.person, "Jean Petit", 0.4, suggestion=True)
    first = api.get("values/").json()
    second = api.get(f"values/?entity_type={scene.person.pk}&after={first['after']}").json()
    [[jean]], [[anne]] = first["groups"], second["groups"]
    assert (jean["text"], jean["kind"], anne["text"], second["after"]) == ("Jean Petit", "suggested", "Anne Roux", None)

    assert api.post("values/", operations=[operation("accept", jean) | {"reading": 10**6}]).status_code == 409
    assert api.post("values/", operations=[operation("accept", jean), operation("reject", anne)]).status_code == 200
    assert api.post("values/", operations=[operation("reject", jean)]).status_code == 409
    assert (scene.labels(sure), scene.labels(unsure)) == ([], [("Person", "Jean Petit", True)])
    assert api.get("values/").json() == {"groups": [], "after": None}


@pytest.mark.parametrize(("side", "expected"), [("first", [("Role", "gérant", True)]), ("both", [])])
def test_a_conflict_is_settled_once(scene, annotator, api, side, expected):
    conflict = scene.conflict(annotator, None)
    [listed] = api.get("conflicts/").json()["results"]
    statuses = [api.post("conflicts/resolve/", conflict=listed["id"], side=side).status_code for _ in range(2)]
    assert statuses == [200, 409] and scene.labels(conflict.other_document) == expected


def test_another_projects_values_and_conflicts_are_out_of_reach(scene, annotator, outsider):
    conflict, document = scene.conflict(annotator, None), scene.add("a.pdf", "Anne Roux")
    proposal = scene.propose(document, scene.person, "Anne Roux")
    api = Api(outsider, outsider.memberships.get().project)
    assert api.get(f"values/?entity_type={scene.person.pk}").status_code == 404
    assert api.post("conflicts/resolve/", conflict=conflict.pk, side="first").status_code == 409
    value = {"document": document.pk, "reading": document.reading_id, "entity_type": scene.person.pk}
    accept = operation("accept", value | {"start": proposal.start, "end": proposal.end})
    assert api.post("values/", operations=[accept]).status_code in (400, 404, 409)
    assert scene.labels(document) == [("Person", "Anne Roux", False)]


def test_a_flag_is_listed_until_it_is_resolved(scene, annotator, api):
    flag_document(scene.project, annotator, scene.add("a.pdf", "Anne Roux"), "Is this a role?")
    [flag] = api.get("flags/").json()["results"]
    assert (flag["comment"], flag["made_by"]) == ("Is this a role?", annotator.username)
    api.post(f"flags/{flag['id']}/resolve/")
    assert api.get("flags/").json()["count"] == 0
