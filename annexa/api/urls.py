from django.urls import include, path, re_path

from annexa.api import errors, reference

urlpatterns = [
    path("", reference.reference, name="api-reference"),
    path("schema/", reference.schema, name="api-schema"),
    path("", include("annexa.api.projects")),
    path("", include("annexa.api.members")),
    path("", include("ingest.api")),
    path("", include("clustering.api")),
    path("", include("clustering.api_truth")),
    path("", include("clustering.api_companies")),
    path("", include("labeling.api.urls")),
    re_path("", errors.no_such_endpoint, name="api-no-such-endpoint"),
]
