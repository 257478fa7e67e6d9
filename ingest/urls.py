from django.urls import path

from ingest.views import files, pages, upload

urlpatterns = [
    path("upload/", upload.upload, name="upload"),
    path("upload/status/", upload.upload_status, name="upload-status"),
    path("upload/retry/", upload.retry, name="upload-retry"),
    path("upload/dismiss/", upload.dismiss, name="upload-dismiss"),
    path("upload/languages/", upload.reading_settings, name="reading-settings"),
    path("documents/<int:document_id>/pages/", pages.document_pages, name="document-pages"),
    path("documents/<int:document_id>/pages/<int:number>.jpg", files.page_image, name="page-image"),
    path("documents/<int:document_id>/original/", files.original, name="original"),
]
