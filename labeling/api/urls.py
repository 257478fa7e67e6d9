from labeling.api import documents, entity_types, labels, queue, transfers

urlpatterns = [pattern for part in (documents, queue, entity_types, labels, transfers) for pattern in part.urlpatterns]
