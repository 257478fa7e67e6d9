"""Entity types."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input, id_field
from annexa.api.projects import PROJECT
from annexa.models import Role
from labeling.annotation import entity_types
from labeling.models import EntityType


class EntityTypeSerializer(serializers.ModelSerializer):
    class Meta:
        model = EntityType
        fields = ["id", "name", "is_passage", "colour", "key", "guideline"]


class TypeChanges(Input):
    name = serializers.CharField(max_length=100, required=False)
    is_passage = serializers.BooleanField(required=False, help_text="A passage may hold entities.")
    colour = serializers.CharField(max_length=7, required=False, help_text="Such as #0072b2.")
    key = serializers.CharField(max_length=1, required=False, allow_blank=True, help_text="A letter or a digit.")
    guideline = serializers.CharField(max_length=2000, required=False, allow_blank=True)


class NewType(TypeChanges):
    name = serializers.CharField(max_length=100)


class TypeMerge(Input):
    into = id_field()
    same_meaning = serializers.BooleanField(
        default=False, help_text="Text that was checked for only one of the two then stays checked."
    )


def _type(call: Call, type_id: int) -> EntityType:
    return get_object_or_404(call.project.entity_types, pk=type_id)


@endpoint(Role.ANNOTATOR, EntityTypeSerializer, query=Paged)
def list_entity_types(call: Call) -> QuerySet[EntityType]:
    """List the entity types"""
    return call.project.entity_types.all()


@endpoint(Role.MANAGER, EntityTypeSerializer, status=201, body=NewType)
def create_entity_type(call: Call) -> EntityType:
    """Create an entity type

    It gets a free colour and key unless you give them. It is unknown in the documents that were finished before.
    """
    return entity_types.create_type(call.project, **call.body)


@endpoint(Role.ANNOTATOR, EntityTypeSerializer)
def get_entity_type(call: Call, type_id: int) -> EntityType:
    """Get an entity type"""
    return _type(call, type_id)


@endpoint(Role.MANAGER, EntityTypeSerializer, body=TypeChanges)
def change_entity_type(call: Call, type_id: int) -> EntityType:
    """Change an entity type"""
    entity_types.update_type(changed := _type(call, type_id), **call.body)
    return changed


@endpoint(Role.MANAGER)
def delete_entity_type(call: Call, type_id: int) -> None:
    """Delete an entity type

    All its labels go with it, for good.
    """
    entity_types.delete_type(_type(call, type_id))


@endpoint(Role.MANAGER, EntityTypeSerializer, body=TypeMerge)
def merge_entity_type(call: Call, type_id: int) -> EntityType:
    """Merge an entity type into another"""
    target = _type(call, call.body["into"])
    entity_types.merge_types(_type(call, type_id), target, same_meaning=call.body["same_meaning"])
    return target


class QueuedSerializer(serializers.Serializer):
    queued = serializers.IntegerField(help_text="The number of documents.")


@endpoint(Role.MANAGER, QueuedSerializer)
def queue_documents_again(call: Call, type_id: int) -> dict[str, int]:
    """Hand out again the documents that were finished before this type was added"""
    return {"queued": entity_types.queue_again(_type(call, type_id))}


@endpoint(Role.MANAGER)
def add_starter_types(call: Call) -> None:
    """Add the usual entity types"""
    entity_types.add_starter_types(call.project)


TYPE = PROJECT + "entity-types/<int:type_id>/"
urlpatterns = routes(
    "Entity types",
    [
        (PROJECT + "entity-types/", "entity-types", {"get": list_entity_types, "post": create_entity_type}),
        (TYPE, "entity-type", {"get": get_entity_type, "patch": change_entity_type, "delete": delete_entity_type}),
        (PROJECT + "entity-types/starters/", "starter-types", {"post": add_starter_types}),
        (TYPE + "queue-again/", "queue-again", {"post": queue_documents_again}),
        (TYPE + "merge/", "merge-entity-type", {"post": merge_entity_type}),
    ],
)
