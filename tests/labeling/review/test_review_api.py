import pytest

from labeling.annotation.flags import flag_document
from labeling.models import Annotation, StrayLabel
from labeling.review import values
from labeling.review.second_opinions import second_opinions, set_share_labelled_twice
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


def test_a_stray_label_is_listed_until_it_is_dismissed(scene, annotator, api):
    document, boxes = scene.add("a.pdf", "Anne Roux"), [(1, [0.1, 0.2, 0.3, 0.4])]
    scene.finish(document, annotator)
    StrayLabel.objects.create(annotation=Annotation.objects.get(), entity_type=scene.person, text="Anna", boxes=boxes)
    [stray] = api.get("stray-labels/").json()["results"]
    assert (stray["document"], stray["text"], stray["boxes"]) == (
        document.pk,
        "Anna",
        [{"page": 1, "box": boxes[0][1]}],
    )
    api.send("delete", f"stray-labels/{stray['id']}/")
    assert api.get("stray-labels/").json()["count"] == 0


def test_an_audit_is_drawn_scored_and_withdrawn(scene, api):
    for name in "abc":
        scene.propose(scene.add(f"{name}.pdf", "Anne Roux"), scene.person, "Anne Roux")
    assert api.post("audit/sample/", count=5).json() == {"drawn": 3}
    scene.finish_blind(Annotation.objects.first(), (scene.person, "Anne Roux"), (scene.role, "gérant"))
    overall = api.get("audit/").json()["overall"]
    assert (overall["precision"]["value"], overall["recall"]["value"]) == (1, 0.5)
    api.send("delete", "audit/sample/")
    assert [each["state"] for each in api.get("audit/sample/").json()["results"]] == ["finished"]


def test_a_difference_is_settled_once_and_undone(scene, annotator, outsider, api):
    document = scene.add("a.pdf", "Anne Roux")
    scene.finish(document, annotator, (scene.person, "Anne"), (scene.role, "gérant"))
    set_share_labelled_twice(scene.project, 100)
    scene.finish_blind(second_opinions(scene.project).get(), (scene.person, "Anne Roux"), (scene.role, "gérant"))
    agreement = api.get("agreement/").json()
    assert {each["entity_type"]: each["f1"] for each in agreement["by_type"]} == {scene.person.pk: 0, scene.role.pk: 1}
    assert (agreement["documents"], agreement["overall"]["f1"]) == (1, 0.5)

    [difference] = api.get("differences/").json()["results"]
    assert difference.pop("second") == [[scene.person.pk, *scene.place(document, "Anne Roux")]]
    del difference["first"]
    intruder = Api(outsider, outsider.memberships.get().project)
    answers = [each.post("settlements/", side="second", **difference) for each in (intruder, api, api)]
    assert [answer.status_code for answer in answers] == [404, 201, 409]
    assert scene.labels(document)[0] == ("Person", "Anne Roux", True)
    api.send("delete", f"settlements/{answers[1].json()['id']}/")
    assert scene.labels(document)[0] == ("Person", "Anne", True)
