import pytest
from django.urls import reverse

from annexa.progress import silent
from labeling.annotation.edits import check_ranges, undo
from labeling.models import Annotation, UnknownPassage
from labeling.selection.outlook import Outlook
from labeling.selection.passages import passages_for
from labeling.selection.queue import refresh_queue
from labeling.selection.routing import route_languages, whole_queue
from tests.labeling.review.scene import Scene
from tests.labeling.selection.test_coverage import CAPITAL, STAFF
from tests.labeling.selection.test_queue import GERMAN, add_cluster, kinds
from tests.samples import run_jobs


def test_the_outlook_says_what_each_milestone_takes():
    outlook = Outlook([0, 0.6, 0.85, 0.9, 0.93, 0.96], 1)
    assert (outlook.coverage, outlook.milestones) == (0.6, [(0.8, 1), (0.9, 2), (0.95, 4)])
    assert (outlook.next_count, outlook.next_gain) == (4, pytest.approx(0.36))
    chart = outlook.chart()
    assert chart["done"].split()[-1] == chart["ahead"].split()[0] == "{},{}".format(*chart["now"])


@pytest.mark.parametrize("name", ["queue", "queue-passages", "selection-settings", "queue-languages"])
def test_an_empty_project_is_told_its_next_step(project, manager, client_of, name):
    refresh_queue(project, silent)
    assert 'class="empty"' in client_of(manager).get(reverse(name, args=[project.pk])).text


def test_the_per_cluster_picks_can_lead_the_queue(project, manager, annotator, client_of):
    add_cluster(project, "unheaded", GERMAN.removeprefix("# "), 6)
    add_cluster(project, "capital", CAPITAL, 3)
    add_cluster(project, "staff", STAFF, 2)
    url = reverse("selection-settings", args=[project.pk])
    settings = {"min_docs": 2, "target_coverage": 75, "max_iterations": 10, "per_cluster_first": "on"}
    assert client_of(annotator).post(url, settings).status_code == 403
    client_of(manager).post(url, settings)
    run_jobs()
    assert kinds(entry.document.name for entry in whole_queue(project))[:3] == ["capital", "staff", "unheaded"]
    assert client_of(annotator).get(url).text.count('aria-current="true"') == 1


def test_languages_of_another_projects_member_cannot_be_set(project, manager, outsider, client_of):
    theirs = outsider.memberships.get()
    posted = {f"shown-{theirs.pk}": "", f"member-{theirs.pk}": "de"}
    client_of(manager).post(reverse("queue-languages", args=[project.pk]), posted)
    assert outsider.memberships.get().languages == []


def test_one_passage_of_each_wording_is_offered_until_someone_checks_it(project, annotator, reviewer):
    scene, passages = Scene(project), []
    for number, (wording, score) in enumerate([(1, 0.9), (2, 0.5), (2, 0.6), (3, 0.99), (4, 0.95)]):
        document = scene.add(f"{number}.pdf", "Anne Roux")
        scene.propose(document, scene.role, "gérant", known=False)
        fields = {"start": 1, "end": 8, "score": score, "wording": wording}
        passages.append(UnknownPassage.objects.create(project=project, document=document, **fields))
    single, _, repeated, audited, finished = passages
    Annotation.objects.create(document=audited.document, reading=audited.document.reading, purpose="audit")
    Annotation.objects.create(document=finished.document, reading=finished.document.reading, state="finished")

    def offered(user):
        return [(each.pk, each.alike) for each in passages_for(project, user)]

    assert offered(annotator) == [(repeated.pk, 2), (single.pk, 1)]
    assert offered(reviewer) == [(repeated.pk, 2), (finished.pk, 1), (single.pk, 1)]
    check = check_ranges(project, annotator, repeated.document, [(1, 8)])
    repeated.delete()  # as the next run of propagation does
    assert offered(annotator) == [(single.pk, 1)]
    undo(project, annotator, check)
    assert offered(annotator) == [(single.pk, 1), (passages[1].pk, 1)]
    route_languages(project, annotator.memberships.get().pk, ["de"])
    assert offered(annotator) == []
