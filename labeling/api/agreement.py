"""How far second opinions agree, and the settling of their differences."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input, id_field, index_field
from annexa.api.projects import PROJECT
from annexa.models import Role
from labeling.models import Settlement
from labeling.review import agreement


class TypeAgreementSerializer(serializers.Serializer):
    entity_type = serializers.IntegerField(source="entity_type.pk", allow_null=True)
    both = serializers.IntegerField()
    first_only = serializers.IntegerField()
    second_only = serializers.IntegerField()
    f1 = serializers.FloatField(allow_null=True)


class AgreementSerializer(serializers.Serializer):
    documents = serializers.IntegerField(help_text="Those that two people have finished.")
    overall = TypeAgreementSerializer()
    by_type = TypeAgreementSerializer(many=True)


def _labels_field(whose: str) -> serializers.ListField:
    row = serializers.ListField(child=serializers.IntegerField())
    return serializers.ListField(child=row, help_text=f"{whose} labels there, as [entity type, start, end].")


class Stretch(Input):
    document = id_field()
    is_passage = serializers.BooleanField(help_text="Whether it is about passages, and not entities.")
    start = index_field()
    end = index_field()


class DifferenceSerializer(Stretch):
    first = _labels_field("The document's")
    second = _labels_field("The second opinion's")


class NewSettlement(Stretch):
    side = serializers.ChoiceField(["first", "second"], help_text="Whose labels are right.")


class SettlementSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="By which it can be undone.")


@endpoint(Role.REVIEWER, AgreementSerializer)
def get_agreement(call: Call) -> dict[str, Any]:
    """Get the agreement between annotators

    The settings hold the share of documents that are labelled twice.
    """
    pairs = agreement.pairs_of(call.project)
    *by_type, overall = agreement.agreement_by_type(call.project, pairs)
    return {"documents": len(pairs), "overall": overall, "by_type": by_type}


@endpoint(Role.REVIEWER, DifferenceSerializer, query=Paged)
def list_differences(call: Call) -> list[dict[str, Any]]:
    """List the unsettled differences between documents and their second opinions"""
    pairs = agreement.pairs_of(call.project)
    return [vars(difference) | {"document": pair.document_id} for pair in pairs for difference in pair.unsettled]


@endpoint(Role.REVIEWER, SettlementSerializer, status=201, body=NewSettlement)
def settle_difference(call: Call) -> Settlement:
    """Settle a difference

    Taking the second opinion's side changes the document's labels.
    """
    document = get_object_or_404(call.project.documents, pk=call.body["document"])
    at = call.body["is_passage"], call.body["start"], call.body["end"]
    return agreement.settle(call.project, call.user, document.pk, at, call.body["side"] == "second")


@endpoint(Role.REVIEWER)
def undo_settlement(call: Call, settlement_id: int) -> None:
    """Undo a settlement"""
    settlement = get_object_or_404(Settlement, second_opinion__document__project=call.project, pk=settlement_id)
    agreement.unsettle(call.project, call.user, settlement)


urlpatterns = routes(
    "Review",
    [
        (PROJECT + "agreement/", "agreement", {"get": get_agreement}),
        (PROJECT + "differences/", "differences", {"get": list_differences}),
        (PROJECT + "settlements/", "settlements", {"post": settle_difference}),
        (PROJECT + "settlements/<int:settlement_id>/", "settlement", {"delete": undo_settlement}),
    ],
)
