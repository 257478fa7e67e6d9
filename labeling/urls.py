from django.urls import include, path

urlpatterns = [
    path("", include("labeling.overview.urls")),
    path("", include("labeling.annotation.urls")),
    path("", include("labeling.documents.urls")),
    path("", include("labeling.selection.urls")),
    path("", include("labeling.review.urls")),
    path("", include("labeling.export.urls")),
]
