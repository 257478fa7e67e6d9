import pytest

from tests.clustering.filings import add, cluster


@pytest.fixture
def clustered(project):
    add(project, "a1 a2 a3 b1 b2 c1 z1 z2")
    cluster(project)
    return project
