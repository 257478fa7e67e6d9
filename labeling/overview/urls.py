from django.urls import path

from labeling.overview import views

urlpatterns = [
    path("", views.home, name="home"),
    path("resume/", views.start_next_step, name="resume"),
    path("team/", views.team, name="team"),
    path("settings/", views.project_settings, name="project-settings"),
    path("delete/", views.delete_project, name="delete-project"),
]
