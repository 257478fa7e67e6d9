from django.urls import path

from labeling.documents import views

urlpatterns = [
    path("documents/", views.documents, name="documents"),
    path("documents/<int:document_id>/delete/", views.delete_document, name="delete-document"),
]
