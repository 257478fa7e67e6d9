"""The API's companies, and their changes of author."""

from django.db.models import QuerySet
from django.http import HttpResponse
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.projects import PROJECT
from annexa.models import Role
from clustering.companies import write_changes
from clustering.models import Company
from clustering.views.downloads import csv_download


class CompanySerializer(serializers.ModelSerializer):
    company_id = serializers.CharField(source="number")

    class Meta:
        model = Company
        fields = ["company_id", "name", "filings", "first_year", "last_year", "template_changes", "author_changes"]


@endpoint(Role.ANNOTATOR, CompanySerializer, query=Paged)
def list_companies(call: Call) -> QuerySet[Company]:
    """List the companies, with how often their template or author changed"""
    return call.project.companies.order_by("name", "pk")


@endpoint(Role.REVIEWER, "text/csv")
def get_author_changes(call: Call) -> HttpResponse:
    """Download every change of author or template"""
    return csv_download("author-changes.csv", lambda output: write_changes(call.project, output))


urlpatterns = routes(
    "Clusters",
    [
        (PROJECT + "companies/", "companies", {"get": list_companies}),
        (PROJECT + "companies/changes/", "author-changes", {"get": get_author_changes}),
    ],
)
