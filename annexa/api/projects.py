"""Projects and their jobs."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annexa import jobs, projects
from annexa.access import projects_of
from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input
from annexa.models import Job, Project, Role


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", "name", "created"]


class ProjectName(Input):
    name = serializers.CharField(max_length=projects.LONGEST_NAME)


class JobSerializer(serializers.ModelSerializer):
    active = serializers.BooleanField(help_text="Poll the job until this is false, then look at its state.")
    seconds_left = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Job
        fields = [
            *("id", "title", "state", "active", "stage", "done", "total", "seconds_left"),
            *("result", "error", "created", "ended"),
        ]


class JobFilters(Paged):
    state = serializers.ChoiceField(Job.State.choices, required=False)
    active = serializers.BooleanField(required=False, help_text="Queued or running.")


@endpoint(None, ProjectSerializer, query=Paged)
def list_projects(call: Call) -> QuerySet[Project]:
    """List your projects"""
    return projects_of(call.user)


@endpoint(None, ProjectSerializer, status=201, body=ProjectName)
def create_project(call: Call) -> Project:
    """Create a project

    For administrators and the managers of any project. You become its manager.
    """
    return projects.create_project(call.body["name"], call.user)


@endpoint(Role.ANNOTATOR, ProjectSerializer)
def get_project(call: Call) -> Project:
    """Get a project"""
    return call.project


@endpoint(Role.MANAGER, ProjectSerializer, body=ProjectName)
def rename_project(call: Call) -> Project:
    """Rename a project"""
    projects.rename_project(call.project, call.body["name"])
    return call.project


@endpoint(Role.MANAGER)
def delete_project(call: Call) -> None:
    """Delete a project

    Its documents, labels, exports and files go with it, for good.
    """
    projects.delete_project(call.project)


@endpoint(Role.ANNOTATOR, JobSerializer, query=JobFilters)
def list_jobs(call: Call) -> QuerySet[Job]:
    """List jobs, newest first

    Jobs queue the jobs that follow from them before they end, so a project with no active job is up to date.
    """
    found = call.project.jobs.order_by("-pk")
    if "active" in call.query:
        active = [Job.State.QUEUED, Job.State.RUNNING]
        found = found.filter(state__in=active) if call.query["active"] else found.exclude(state__in=active)
    return found.filter(state=call.query["state"]) if "state" in call.query else found


@endpoint(Role.ANNOTATOR, JobSerializer)
def get_job(call: Call, job_id: int) -> Job:
    """Get a job"""
    return get_object_or_404(call.project.jobs, pk=job_id)


@endpoint(Role.MANAGER, JobSerializer)
def cancel_job(call: Call, job_id: int) -> Job:
    """Cancel a job"""
    jobs.cancel_job(get_object_or_404(call.project.jobs, pk=job_id))
    return call.project.jobs.get(pk=job_id)


@endpoint(Role.MANAGER, JobSerializer, status=202)
def retry_job(call: Call, job_id: int) -> Job:
    """Run a failed or cancelled job again"""
    jobs.retry_job(get_object_or_404(call.project.jobs, pk=job_id))
    return call.project.jobs.get(pk=job_id)


PROJECT = "projects/<int:project_id>/"
urlpatterns = routes(
    "Projects",
    [
        ("projects/", "projects", {"get": list_projects, "post": create_project}),
        (PROJECT, "project", {"get": get_project, "put": rename_project, "delete": delete_project}),
    ],
) + routes(
    "Jobs",
    [
        (PROJECT + "jobs/", "jobs", {"get": list_jobs}),
        (PROJECT + "jobs/<int:job_id>/", "job", {"get": get_job}),
        (PROJECT + "jobs/<int:job_id>/cancel/", "cancel-job", {"post": cancel_job}),
        (PROJECT + "jobs/<int:job_id>/retry/", "retry-job", {"post": retry_job}),
    ],
)
