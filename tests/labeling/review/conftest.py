import pytest

from tests.labeling.review.scene import Scene


@pytest.fixture
def scene(project):
    return Scene(project)
