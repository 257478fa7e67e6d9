from django.urls import path

from labeling.export import views

urlpatterns = [
    path("exports/", views.exports, name="exports"),
    path("exports/<int:export_id>/", views.export, name="export"),
    path("exports/<int:export_id>/download/", views.download, name="download-export"),
    path("exports/<int:export_id>/report/", views.download_report, name="download-export-report"),
    path("exports/<int:export_id>/again/", views.export_again, name="export-again"),
    path("exports/<int:export_id>/delete/", views.delete, name="delete-export"),
    path("exports/imports/", views.imports, name="imports"),
    path("exports/imports/<int:import_id>/", views.import_report, name="import"),
]
