from labeling.models.annotations import Annotation, Label, Rejection
from labeling.models.entity_types import EntityType
from labeling.models.proposals import Propagation, Proposal
from labeling.models.queue import QueueEntry

__all__ = [
    "Annotation",
    "EntityType",
    "Label",
    "Propagation",
    "Proposal",
    "QueueEntry",
    "Rejection",
]
