from labeling.models.annotations import (
    Annotation,
    Edit,
    Flag,
    Label,
    LeftOutSection,
    ReadPassage,
    Rejection,
    StrayLabel,
)
from labeling.models.entity_types import EntityType
from labeling.models.exports import Export, Import, StoredSplit
from labeling.models.proposals import Propagation, PropagationClock, Proposal, SlotConflict, UnknownPassage
from labeling.models.queue import Forecast, Pin, QueueEntry
from labeling.models.reviews import Dismissal, Settlement

__all__ = [
    "Annotation",
    "Dismissal",
    "Edit",
    "EntityType",
    "Export",
    "Flag",
    "Forecast",
    "Import",
    "Label",
    "LeftOutSection",
    "Pin",
    "Propagation",
    "PropagationClock",
    "Proposal",
    "QueueEntry",
    "ReadPassage",
    "Rejection",
    "Settlement",
    "SlotConflict",
    "StoredSplit",
    "StrayLabel",
    "UnknownPassage",
]
