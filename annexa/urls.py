from django.urls import include, path

urlpatterns = [
    path("p/<int:project_id>/", include("ingest.urls")),
    path("p/<int:project_id>/", include("clustering.urls")),
    path("p/<int:project_id>/", include("labeling.urls")),
]
