"""Creating, changing, merging and deleting entity types."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from annexa.errors import Refusal
from annexa.models import Project
from labeling import ranges, workflow
from labeling.knowledge import Known, dump_known, load_known
from labeling.models import Annotation, EntityType, Label, Proposal, Rejection, StrayLabel
from labeling.selection.passages import read_in

# From the palettes of Okabe and Ito, IBM and Paul Tol, which are all made for colour-blind readers.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#785ef0"),
    *("#999933", "#44aa99", "#882255", "#aa4499", "#117733", "#cc6677"),
)
# Letters and digits belong to the types; the workspace's own commands use other keys.
KEYS = "1234567890abcdefghijklmnopqrstuvwxyz"
STARTER_TYPES = (
    ("Person", "A person’s full name, without a title such as Mr or Maître."),
    ("Company", "The name of a company, fund or other organisation, with its legal form."),
    ("Address", "A postal address as one label: street, postcode and town."),
    ("Role", "The office that someone holds, such as manager, director or auditor."),
    ("Workforce", "The number of people employed, without the words around it."),
    ("Accounting category", "The name of an item in the accounts, such as financial fixed assets."),
    ("Risk phrase", "A whole sentence that tells of a risk, a dispute or a doubt. It may hold other labels."),
)


@dataclass(frozen=True)
class Usage:
    """What a change to a type affects."""

    labels: int
    documents: int
    proposals: int


def create_type(
    project: Project, name: str, is_passage: bool = False, guideline: str = "", colour: str = "", key: str | None = None
) -> EntityType:
    """It is unknown in all that was checked before, since checked ranges name their types."""
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        others = list(project.entity_types.all())
        uses = Counter(other.colour for other in others)
        key = _free_key(name, {other.key for other in others}) if key is None else key
        colour = colour or min(COLOURS, key=uses.__getitem__)
        entity_type = EntityType(
            project=project, name=name, is_passage=is_passage, guideline=guideline, colour=colour, key=key
        )
        _save(entity_type)
        read_in(project).delete()
        return entity_type


@transaction.atomic
def add_starter_types(project: Project) -> list[EntityType]:
    """The types of the paper that Annexa follows; those that the project has already are left as they are."""
    present = {name.casefold() for name in project.entity_types.values_list("name", flat=True)}
    return [
        create_type(project, name, is_passage=name == "Risk phrase", guideline=guideline)
        for name, guideline in STARTER_TYPES
        if name.casefold() not in present
    ]


@transaction.atomic
def update_type(entity_type: EntityType, **fields: Any) -> None:
    """Takes `name`, `colour`, `key`, `guideline` and `is_passage`."""
    stored = EntityType.objects.select_for_update().get(pk=entity_type.pk)
    if fields.get("is_passage", stored.is_passage) != stored.is_passage:
        if Label.objects.filter(entity_type=entity_type).exists():
            raise Refusal(f"{stored.name} has labels, so it cannot change between entity and passage.")
        workflow.sources_changed(entity_type.project)
    for name, value in fields.items():
        setattr(entity_type, name, value)
    _save(entity_type)


@transaction.atomic
def merge_types(source: EntityType, target: EntityType, *, same_meaning: bool = False) -> None:
    """`source` goes, and its labels become `target`'s.

    Text stays checked where it was checked for both or, if they had the `same_meaning`, for either.
    """
    if source.pk == target.pk or source.project_id != target.project_id:
        raise Refusal("Choose another of the project’s types to merge into.")
    if source.is_passage != target.is_passage:
        raise Refusal("A passage type and an entity type cannot be merged, since their labels may overlap.")
    both = ranges.union if same_meaning else ranges.intersect
    _rewrite_checked(
        source, lambda known: known | {target.pk: both(known.get(source.pk, []), known.get(target.pk, []))}
    )
    same_range = {"annotation": OuterRef("annotation"), "start": OuterRef("start"), "end": OuterRef("end")}
    twice = Rejection.objects.filter(entity_type=target, **same_range)
    Rejection.objects.filter(Exists(twice), entity_type=source).delete()
    for model in (Label, Rejection, Proposal, StrayLabel):
        model.objects.filter(entity_type=source).update(entity_type=target)
    # Retyping one as the other left a rejection under the label.
    labelled = Label.objects.filter(entity_type=target, **same_range)
    Rejection.objects.filter(Exists(labelled), entity_type=target).delete()
    workflow.sources_changed(source.project)
    source.delete()


@transaction.atomic
def delete_type(entity_type: EntityType) -> None:
    _rewrite_checked(entity_type, lambda known: known)
    workflow.sources_changed(entity_type.project)
    entity_type.delete()


def usage_of(entity_type: EntityType) -> Usage:
    labels = Label.objects.filter(entity_type=entity_type)
    documents = labels.values("annotation__document").distinct().count()
    return Usage(labels.count(), documents, Proposal.objects.filter(entity_type=entity_type).count())


def finished_without(project: Project) -> dict[int, list[int]]:
    """For each type's id, the finished annotations in which nobody looked for it."""
    found: dict[int, list[int]] = {pk: [] for pk in project.entity_types.values_list("pk", flat=True)}
    for pk, checked in _finished(project).values_list("pk", "checked"):
        for type_id in found.keys() - {type_id for group in checked for type_id in group["types"]}:
            found[type_id].append(pk)
    return found


@transaction.atomic
def queue_again(entity_type: EntityType) -> int:
    """Offers the documents that were finished without this type to annotators again. Returns how many."""
    waiting = finished_without(entity_type.project)[entity_type.pk]
    entity_type.revisits.add(*waiting)
    return len(waiting)


def _free_key(name: str, taken: set[str]) -> str:
    """An initial, or else a later letter of the name that cannot be mistaken for a digit, or else any key."""
    initials = [word[0] for word in re.findall("[a-z]+", name.lower())]
    letters = re.findall("[a-hjkmnp-z]", name.lower())
    return next((key for key in (*initials, *letters, *KEYS) if key not in taken), "")


def _finished(project: Project) -> QuerySet[Annotation]:
    return Annotation.objects.filter(
        document__project=project, purpose=Annotation.Purpose.CANONICAL, state=Annotation.State.FINISHED
    )


def _rewrite_checked(leaving: EntityType, rewrite: Callable[[Known], Known]) -> None:
    annotations = Annotation.objects.filter(document__project=leaving.project)
    # Open workspaces notice the new revision, and fetch the types again.
    annotations.update(revision=F("revision") + 1)
    for pk, checked in list(annotations.values_list("pk", "checked")):
        known = rewrite(load_known(checked))
        known.pop(leaving.pk, None)
        if (rewritten := dump_known(known)) != checked:
            Annotation.objects.filter(pk=pk).update(checked=rewritten)


def _save(entity_type: EntityType) -> None:
    entity_type.name = " ".join(entity_type.name.split())
    entity_type.key, entity_type.colour = entity_type.key.lower(), entity_type.colour.lower()
    if not 0 < len(entity_type.name) <= 100:
        raise Refusal("An entity type needs a name of at most 100 characters.")
    if not re.fullmatch("#[0-9a-f]{6}", entity_type.colour):
        raise Refusal("Give the colour in the form #0072b2.")
    if entity_type.key and entity_type.key not in list(KEYS):
        raise Refusal("A type’s key is one letter from A to Z, or one digit.")
    for other in entity_type.project.entity_types.exclude(pk=entity_type.pk or 0):
        if other.name == entity_type.name:
            raise Refusal(f"There is a type named {other.name} already. To join two types, merge them.")
        if other.key and other.key == entity_type.key:
            raise Refusal(f"The key {other.key.upper()} is taken by {other.name}.")
    entity_type.save()
