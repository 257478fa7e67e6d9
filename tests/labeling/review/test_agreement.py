import pytest

from annexa.errors import Conflict
from labeling.annotation.handout import take_next
from labeling.review.agreement import agreement_by_type, pairs_of, settle, unsettle
from labeling.review.second_opinions import second_opinions, set_share_labelled_twice


def test_the_share_is_handed_to_someone_else(scene, annotator, reviewer):
    set_share_labelled_twice(scene.project, 40)
    for number in range(5):
        scene.finish(scene.add(f"{number}.pdf", "Anne Roux"), annotator)
    assert take_next(scene.project, annotator) is None
    handed = take_next(scene.project, reviewer)
    assert (handed.purpose, second_opinions(scene.project).count()) == ("second", 2)
    set_share_labelled_twice(scene.project, 0)
    assert list(second_opinions(scene.project)) == [handed]


@pytest.fixture
def disputed(scene, annotator):
    document = scene.add("a.pdf", "Anne Roux")
    scene.finish(document, annotator, (scene.person, "Anne"), (scene.role, "gérant"), (scene.role, "constitution"))
    set_share_labelled_twice(scene.project, 100)
    labels = (scene.person, "Anne Roux"), (scene.role, "gérant"), (scene.role, "société")
    scene.finish_blind(second_opinions(scene.project).get(), *labels, checked=[(0, scene.place(document, "depuis")[0])])
    return document


def figures(project):
    return [
        (row.both, row.first_only, row.second_only, row.f1) for row in agreement_by_type(project, pairs_of(project))
    ]


def test_agreement_counts_only_text_that_both_checked(scene, disputed):
    assert figures(scene.project) == [(0, 1, 1, 0), (1, 0, 1, 2 / 3), (1, 1, 2, 0.4)]


def test_settling_changes_the_labels_and_not_the_figure_and_can_be_undone(scene, disputed, reviewer):
    project, labels, before = scene.project, scene.labels(disputed), figures(scene.project)
    settle(project, reviewer, disputed.pk, (False, *scene.place(disputed, "société")), take_second=False)
    assert scene.labels(disputed) == labels
    name = (False, *scene.place(disputed, "Anne Roux"))
    taken = settle(project, reviewer, disputed.pk, name, take_second=True)
    assert scene.labels(disputed) == [("Person", "Anne Roux", True), *labels[1:]]
    assert (pairs_of(project)[0].unsettled, figures(project)) == ([], before)
    with pytest.raises(Conflict, match="settled or changed"):
        settle(project, reviewer, disputed.pk, name, take_second=False)

    unsettle(project, reviewer, taken)
    assert (scene.labels(disputed), len(pairs_of(project)[0].unsettled)) == (labels, 1)
