import pytest

from labeling.annotation.entity_types import create_type
from tests.labeling.annotation.annex import ANNEX, Annex


@pytest.fixture
def types(project):
    names = {"Company": False, "Person": False, "Risk": True}
    return {name: create_type(project, name, is_passage) for name, is_passage in names.items()}


@pytest.fixture
def annex(project, types):
    return Annex.add(project, "a.pdf", *ANNEX)
