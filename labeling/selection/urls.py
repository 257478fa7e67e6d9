from django.urls import path

from labeling.selection import views

urlpatterns = [
    path("queue/", views.queue, name="queue"),
    path("queue/refresh/", views.refresh, name="queue-refresh"),
    path("queue/find/", views.find_to_pin, name="queue-find"),
    path("queue/pins/<int:document_id>/", views.pin, name="pin"),
    path("queue/passages/", views.passages, name="queue-passages"),
    path("queue/per-cluster/", views.per_cluster, name="selection-settings"),
    path("queue/languages/", views.languages, name="queue-languages"),
]
