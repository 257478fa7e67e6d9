"""Files as users bring them."""

import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile
from reportlab.pdfgen.canvas import Canvas

from annexa.progress import silent
from ingest.intake import take_in
from ingest.sources import files_uploaded
from ingest.waiting import read_waiting


def pdf(*pages, password=None):
    """One string a page. The same text gives the same bytes."""
    content = io.BytesIO()
    canvas = Canvas(content, invariant=True, encrypt=password)
    for page in pages:
        for row, line in enumerate(page.splitlines()):
            canvas.drawString(72, 720 - 20 * row, line.strip())
        canvas.showPage()
    canvas.save()
    return content.getvalue()


def annex(company, **options):
    text = f"""1. Informations générales
        La société {company} a été constituée pour une durée illimitée.
        Son siège social est établi à Luxembourg et son exercice commence le premier janvier."""
    return pdf(text, **options)


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return content.getvalue()


def as_uploads(files):
    return [SimpleUploadedFile("file", data) for data in files.values()]


def give(project, files):
    return take_in(project, files_uploaded(as_uploads(files), list(files)))


def give_and_read(project, files):
    give(project, files)
    return read_waiting(project, silent)


def states(project):
    return dict(project.documents.values_list("name", "state"))
