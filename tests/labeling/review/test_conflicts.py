import re

import pytest
from django.urls import reverse

from annexa.models import Job
from labeling.propagation.settings import PropagationSettings
from labeling.review.conflicts import dismiss, follow_side, open_conflicts


@pytest.mark.parametrize(
    ("other", "first_is_right", "expected"),
    [(None, True, "Role"), (None, False, None), ("person", True, "Role"), ("person", False, "Person")],
)
def test_following_a_side_makes_both_alike(scene, annotator, reviewer, other, first_is_right, expected):
    conflict = scene.conflict(annotator, other and scene.person)
    assert list(open_conflicts(scene.project)) == [conflict]
    follow_side(scene.project, reviewer, conflict, first_is_right)
    labels = [(expected, "gérant", True)] if expected else []
    assert scene.labels(conflict.document) == scene.labels(conflict.other_document) == labels
    assert not open_conflicts(scene.project)


def test_a_dismissal_outlasts_the_next_run(scene, annotator, reviewer):
    conflict = scene.conflict(annotator, None)
    dismiss(reviewer, conflict)
    conflict.delete()
    conflict.save()
    assert not open_conflicts(scene.project)


def test_the_threshold_is_saved_and_queues_a_pass(project, manager, client_of):
    client, url = client_of(manager), reverse("propagation-settings", args=[project.pk])
    assert "less than or equal to 100" in client.post(url, {"threshold": 101}).text
    client.post(url, {"threshold": 85})
    project.refresh_from_db()
    assert project.settings_for(PropagationSettings).threshold == 0.85
    assert Job.objects.get().function.endswith("propagate_project")


@pytest.mark.parametrize(("retyped", "status"), [(False, 302), (True, 409)])
def test_a_choice_holds_only_for_the_conflict_as_it_was_shown(scene, annotator, reviewer, client_of, retyped, status):
    conflict, client = scene.conflict(annotator, scene.person), client_of(reviewer)
    html = client.get(reverse("conflicts", args=[scene.project.pk])).text
    fields = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html))
    fields["other_entity_type"] = "" if retyped else fields["other_entity_type"]
    url = reverse("conflict-resolve", args=[scene.project.pk])
    assert client.post(url, fields | {"side": "second"}, headers={"Accept": "application/json"}).status_code == status
    assert scene.labels(conflict.document)[0][0] == ("Role" if retyped else "Person")
