"""What requests may hold."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from annexa.models import LARGEST_ID

LARGEST_INDEX = 2**31 - 1


class Input(serializers.Serializer):
    """Refuses names that it does not know, since a misspelt filter would otherwise be dropped in silence."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(set(data) - set(self.fields))):
            known = f"The names are: {', '.join(self.fields)}." if self.fields else "Nothing can be given here."
            raise serializers.ValidationError({"non_field_errors": [f"{unknown[0]!a} is unknown. {known}"]})
        return super().to_internal_value(data)


class Upload(Input):
    """A body that holds files, and is sent as a multipart form."""


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST_ID, **options)


def index_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=LARGEST_INDEX, **options)
