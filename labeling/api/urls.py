from labeling.api import documents, entity_types, figures, labels, queue, review, settings, transfers

_PARTS = (figures, settings, documents, queue, entity_types, labels, review, transfers)
urlpatterns = [pattern for part in _PARTS for pattern in part.urlpatterns]
