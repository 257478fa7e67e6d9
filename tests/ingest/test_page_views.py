import io

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import Image

from annexa.errors import Conflict
from annexa.progress import silent
from ingest import page_images
from ingest.models import PageImage
from ingest.pages import READ_AGAIN_JOB, read_again, set_page_kind
from ingest.reading import PageKind
from tests.ingest.given_files import annex, give_and_read
from tests.samples import add_document, find, make_filing


@pytest.fixture
def from_file(project):
    give_and_read(project, {'x/Société "A".pdf': annex("Alpha")})
    return project.documents.get()


@pytest.fixture
def generated(project):
    return add_document(project, "generated", make_filing("# 1. Généralités\nLa société Alpha", "# 2. Capital\nFin"))


@pytest.fixture
def client(client_of, annotator):
    return client_of(annotator)


def url(name, document, *more):
    return reverse(name, args=[document.project_id, document.pk, *more])


def picture(response):
    return Image.open(io.BytesIO(response.content))


@pytest.mark.parametrize("kind", ["from_file", "generated"])
def test_a_crop_shows_the_ink_of_its_box(request, client, kind):
    document = request.getfixturevalue(kind)
    reading = document.filing().reading
    [(_, box)] = reading.boxes(*find(reading, "Alpha"))

    def darkest(box):
        crop = picture(client.get(url("page-image", document, 1), {"box": ",".join(map(str, box)), "width": 60}))
        assert 60 <= crop.width < 130
        return np.asarray(crop.convert("L")).min()

    assert darkest(box) < 120 and darkest((box[0], 0.8, box[2], 0.82)) > 240
    assert picture(client.get(url("page-image", document, 1), {"width": 700})).width == 800


def test_images_are_rendered_once_and_kept_by_the_browser(client, generated, monkeypatch):
    address = url("page-image", generated, 1)
    first = client.get(address)
    monkeypatch.delattr(page_images, "_render")
    lasting = client.get(address, {"v": generated.reading_id})
    assert lasting.content == first.content and "immutable" in lasting["Cache-Control"]
    assert first["Cache-Control"] == "private, no-cache"
    assert client.get(address, headers={"If-None-Match": first["ETag"]}).status_code == 304


def test_the_oldest_images_go_when_the_cache_is_full(client, generated, settings):
    settings.PAGE_CACHE_BYTES = 100_000
    names = []
    for number, width in [(1, 240), (2, 240), (1, 800)]:
        client.get(url("page-image", generated, number), {"width": width})
        names.append(PageImage.objects.latest("pk").file)
    assert [default_storage.exists(name) for name in names] == [False, True, True]


@pytest.mark.parametrize("query", [{"box": "1,2,3"}, {"box": "nan,0,1,1"}, {"box": ".5,0,.4,1"}, {"width": "²"}])
def test_a_bad_image_request_names_its_fault(client, generated, query):
    response = client.get(url("page-image", generated, 1), query, headers={"Accept": "application/json"})
    assert response.status_code == 400 and next(iter(query)) in response.json()["error"]


def test_missing_pages_and_other_projects_are_not_found(client, client_of, outsider, generated):
    assert client.get(url("page-image", generated, 3)).status_code == 404
    assert client.get(url("original", generated)).status_code == 404
    own_project = outsider.memberships.get().project_id
    assert client_of(outsider).get(reverse("page-image", args=[own_project, generated.pk, 1])).status_code == 404


def test_the_original_is_only_an_attachment(client, from_file):
    response = client.get(url("original", from_file))
    assert response.getvalue() == annex("Alpha") and response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''Soci%C3%A9t%C3%A9%20%22A%22.pdf"


def test_changing_a_kind_keeps_the_tokens_and_tells_the_later_stages(project, client, generated):
    client.post(url("document-pages", generated), {"pages": [2], "kind": "unreadable"})
    changed = project.documents.get()
    assert changed.filing().page_kinds == ["annex", "unreadable"]
    assert (changed.reading_id, changed.revision, changed.annex_tokens) == (generated.reading_id, 2, 6)
    assert all(heading.end <= 6 for heading in changed.filing().headings)
    assert project.jobs.get().function == "labeling.workflow.follow_documents"
    with pytest.raises(Conflict):
        set_page_kind(generated, [1], PageKind.FORM)


def test_reading_again_makes_one_new_version_however_often_the_job_runs(project, client, from_file):
    client.post(url("document-pages", from_file), {"pages": [1], "language": "fr"})
    assert "Reading page 1 again" in client.get(url("document-pages", from_file)).text
    for _ in range(2):
        read_again(project, silent, **project.jobs.get(function=READ_AGAIN_JOB).arguments)
    document = project.documents.get()
    assert (document.reading.version, document.revision, document.scanned_pages) == (2, 2, 1)
    assert "Alpha" in document.filing().reading.words and document.readings.count() == 2
