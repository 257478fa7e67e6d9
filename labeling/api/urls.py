from labeling.api import (
    agreement,
    audit,
    documents,
    entity_types,
    figures,
    labels,
    queue,
    review,
    sections,
    settings,
    transfers,
)

_PARTS = (figures, settings, documents, queue, entity_types, labels, sections, review, agreement, audit, transfers)
urlpatterns = [pattern for part in _PARTS for pattern in part.urlpatterns]
