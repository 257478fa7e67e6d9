import os

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from annexa.models import Membership, Project, Role
from tests.installation import Installation

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")
# Playwright's synchronous API keeps an event loop in the test's thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "storage"


@pytest.fixture
def project(db):
    return Project.objects.create(name="default")


@pytest.fixture
def member(project):
    def add(name, role):
        user = User.objects.create_user(name, password=f"{name}-password")
        Membership.objects.create(project=project, user=user, role=role)
        return user

    return add


@pytest.fixture
def annotator(member):
    return member("annotator", Role.ANNOTATOR)


@pytest.fixture
def reviewer(member):
    return member("reviewer", Role.REVIEWER)


@pytest.fixture
def manager(member):
    return member("manager", Role.MANAGER)


@pytest.fixture
def outsider(db):
    """A manager of another project."""
    user = User.objects.create_user("outsider", password="outsider-password")
    Membership.objects.create(project=Project.objects.create(name="elsewhere"), user=user, role=Role.MANAGER)
    return user


@pytest.fixture
def client_of():
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture(scope="session")
def empty_installation(tmp_path_factory):
    empty = Installation(tmp_path_factory.mktemp("empty"))
    empty.run("status")
    return empty


@pytest.fixture
def installation(empty_installation, tmp_path):
    """For real commands and servers. It is copied, since that is quicker than migrating."""
    return empty_installation.copy_to(tmp_path / "home")
