import pytest
from django.core.files.storage import default_storage
from django.db import connection, transaction

from ingest.models import PageImage
from ingest.packing import pack_filing
from ingest.page_images import image_of
from ingest.reading import Reading
from ingest.removal import delete_documents, empty_project
from ingest.store import store_revision
from tests.samples import add_document, make_filing


@pytest.mark.parametrize(
    "remove",
    [
        empty_project,
        lambda project: delete_documents(project, project.documents.all()),
        lambda project: store_revision(project.documents.get(), pack_filing(make_filing("Autre texte"))),
    ],
    ids=["project", "documents", "earlier reading"],
)
def test_no_reading_is_unpacked_while_others_wait_to_write(project, monkeypatch, remove):
    add_document(project, "a.pdf", "Texte")
    unpack, outside = Reading.unpack, len(connection.atomic_blocks)

    def checked(packed):
        assert len(connection.atomic_blocks) == outside
        return unpack(packed)

    monkeypatch.setattr(Reading, "unpack", checked)
    remove(project)


def test_page_images_go_only_once_the_deletion_is_committed(project, django_capture_on_commit_callbacks):
    image_of(add_document(project, "a.pdf", "Texte"), 1, 240)
    image = PageImage.objects.get().file
    with django_capture_on_commit_callbacks(execute=True), transaction.atomic():
        delete_documents(project, project.documents.all())
        assert default_storage.exists(image)
    assert not default_storage.exists(image)
