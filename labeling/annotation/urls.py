from django.urls import include, path

from labeling.annotation import flag_views, type_views
from labeling.annotation.workspace import views as workspace

# The page's modules reach these by their place below the document's workspace.
document_patterns = [
    path("", workspace.page, name="workspace"),
    path("content/", workspace.content, name="workspace-content"),
    path("catch-up/", workspace.catch_up, name="workspace-catch-up"),
    path("edit/", workspace.edit, name="workspace-edit"),
    path("flag/", workspace.flag, name="workspace-flag"),
    path("leave-out/", workspace.leave_out, name="workspace-leave-out"),
    path("excerpt/", workspace.excerpt, name="workspace-excerpt"),
    path("upcoming/", workspace.upcoming, name="workspace-upcoming"),
]

urlpatterns = [
    path("label/", workspace.page, name="label-next"),
    path("label/session/", workspace.session, name="workspace-session"),
    path("label/next/", workspace.take_next, name="workspace-next"),
    path("label/reach/<int:job_id>/", workspace.reach, name="workspace-reach"),
    path("label/<int:document_id>/", include(document_patterns)),
    path("types/", type_views.type_list, name="entity-types"),
    path("types/starters/", type_views.add_starters, name="entity-types-start"),
    path("types/<int:type_id>/", type_views.change_type, name="entity-type"),
    path("types/<int:type_id>/merge/", type_views.merge_type, name="entity-type-merge"),
    path("types/<int:type_id>/delete/", type_views.delete_type, name="entity-type-delete"),
    path("types/<int:type_id>/queue/", type_views.queue_again, name="entity-type-queue"),
    path("flags/", flag_views.flag_list, name="flags"),
    path("flags/<int:flag_id>/resolve/", flag_views.resolve, name="flag-resolve"),
    path("flags/strays/<int:stray_id>/dismiss/", flag_views.dismiss_stray, name="stray-dismiss"),
]
