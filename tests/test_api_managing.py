"""The API's team, settings and ground truth."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annexa.accounts.links import find_link
from annexa.jobs import documents_changed
from annexa.models import Role
from tests.api import Api
from tests.samples import add_document, run_jobs


@pytest.fixture
def api(manager, project):
    return Api(manager, project)


def test_members_change_and_leave_but_a_manager_stays(api, annotator, manager):
    def members():
        return {each["username"]: each for each in api.get("members/").json()["results"]}

    theirs, own = (f"members/{members()[user.username]['id']}/" for user in (annotator, manager))
    assert api.send("put", theirs + "languages/", {"languages": ["fr", "de"]}).status_code == 204
    changed = api.send("put", theirs, {"role": "reviewer"}).json()
    assert (changed["role"], changed["languages"]) == ("reviewer", ["de", "fr"])
    assert "only manager" in api.send("put", own, {"role": "reviewer"}).json()["error"]
    assert [api.send("delete", path).status_code for path in (own, theirs)] == [400, 204]
    assert annotator.username not in members()


def test_an_invitation_holds_until_it_is_withdrawn(api):
    token = api.post("invitations/", role="reviewer", note="Night shift").json()["link"].split("/")[-2]
    [listed] = api.get("invitations/").json()["results"]
    assert find_link(token).role == Role.REVIEWER and (listed["role"], listed["note"]) == ("reviewer", "Night shift")
    api.send("delete", f"invitations/{listed['id']}/")
    assert find_link(token) is None


def test_settings_change_only_where_given_and_the_labels_follow(api, project):
    expected = api.get("settings/").json()
    changes = {
        "propagation": {"threshold": 0.9},
        "clustering": {"join": 0.8},
        "reading": {"languages": ["de"]},
        "selection": {"min_docs": 5},
        "agreement": {"percent_labelled_twice": 10},
    }
    for stage, values in changes.items():
        expected[stage] |= values
        assert api.send("patch", "settings/", {stage: values}).json() == expected
    assert project.jobs.filter(function__endswith="propagate_project").exists()
    for wrong in ({"threshold": 75}, {"threshold": "nan"}, {"treshold": 0.5}):
        assert api.send("patch", "settings/", {"clustering": {"join": 0.9}, "propagation": wrong}).status_code == 400
    assert api.get("settings/").json() == expected


def test_ground_truth_goes_in_and_out_and_is_scored(api, project):
    for name in "abc":
        add_document(project, f"{name}.pdf", f"# 1. Objet\nLa société {name} est constituée.\n# 2. Capital\nNul")
    documents_changed(project)
    run_jobs()
    assert api.get("evaluation/").json() == {"cluster": None, "subcluster": None}
    table = SimpleUploadedFile("t.csv", b"document,cluster\na.pdf,One\nb.pdf,One\nc.pdf,Two\nlost.pdf,Two")
    assert api.upload("ground-truth/", table=table).json() == {"confirmed": 3, "unmatched": ["lost.pdf"]}
    assert "b.pdf,One," in api.get("ground-truth/").text
    scores = api.get("evaluation/").json()["cluster"]
    assert (scores["documents"], scores["true_groups"]) == (3, 2)
