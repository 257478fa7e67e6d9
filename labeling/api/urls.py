from labeling.api import documents, entity_types, figures, labels, queue, transfers

_PARTS = (figures, documents, queue, entity_types, labels, transfers)
urlpatterns = [pattern for part in _PARTS for pattern in part.urlpatterns]
