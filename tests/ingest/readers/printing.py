"""Makes the PDFs and scans that the reading tests read. Positions are in points from a page's top left."""

import io
from itertools import pairwise
from pathlib import Path

import numpy as np
import pypdf
import pypdfium2
import reportlab
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from ingest.readers.render import page_image
from ingest.reading import Stream

A4 = (595, 842)
SLIP = (420, 300)  # OCR is quick on a small page
pdfmetrics.registerFont(TTFont("Embedded", Path(reportlab.__file__).with_name("fonts") / "Vera.ttf"))

ENGLISH = [
    "The company was formed on 4 April 1983 for an",
    "unlimited period, and its registered office is in",
    "the city of Luxembourg. The capital is 12,500 euros.",
]
FRENCH = [
    "La société a été créée le 4 avril 1983 pour une",
    "durée illimitée et son siège est établi dans la",
    "ville de Pétange. Les créances sont évaluées au coût.",
]
GERMAN = [
    "Die Gesellschaft wurde am 4. März 1983 für eine",
    "unbestimmte Dauer gegründet und ist mit dem",
    "Geschäftsführer von der Prüfung nicht befreit.",
]


class Printer(Canvas):
    def __init__(self, size=A4, **options):
        self.output = io.BytesIO()
        super().__init__(self.output, size, **options)

    def write(self, x, y, *lines, font="Helvetica", size=10, pitch=1.25):
        self.setFont(font, size)
        for number, line in enumerate(lines):
            self.drawString(x, self._pagesize[1] - y - number * pitch * size, line)
        return self

    def rule(self, x0, y0, x1, y1):
        self.line(x0, self._pagesize[1] - y0, x1, self._pagesize[1] - y1)
        return self

    def picture(self, image, x, y, width, height):
        self.drawImage(ImageReader(image), x, self._pagesize[1] - y - height, width, height)
        return self

    def next_page(self):
        self.showPage()
        return self

    def pdf(self):
        return self.getpdfdata()

    def to(self, folder, name="filing.pdf"):
        (folder / name).write_bytes(self.pdf())
        return folder / name

    def scan(self, dpi=200):
        return pypdfium2.PdfDocument(self.pdf())[0].render(dpi / 72).to_pil().convert("L")


def slip(lines=ENGLISH, **style):
    return Printer(SLIP).write(50, 120, *lines, **{"size": 12} | style)


def scanned(folder, *images, name="scan.pdf"):
    images[0].save(folder / name, resolution=200, save_all=True, append_images=images[1:])
    return folder / name


def altered(path, change):
    writer = pypdf.PdfWriter(clone_from=path)
    change(writer)
    writer.write(path)
    return path


def body(filing):
    return filing.reading.text(0, filing.reading.body_end)


def lines(filing, stream=Stream.BODY):
    reading = filing.reading
    starts = reading.line_starts
    return [reading.text(a, b) for a, b in pairwise(starts) if reading.stream[a] == stream]


def assert_boxes_on_ink(path, filing):
    """Every token's box holds ink, and the boxes together hold nearly all the ink of the displayed page."""
    reading = filing.reading
    for page in reading.pages:
        ink = np.array(page_image(path, page, 900).convert("L")) < 170
        covered = np.zeros_like(ink)
        boxes = np.rint(reading.box[reading.page == page.number] * (ink.shape[::-1] * 2)).astype(int)
        for x0, top, x1, bottom in boxes:
            assert ink[top:bottom, max(x0 - 2, 0) : x1 + 2].any()
            covered[top:bottom, max(x0 - 2, 0) : x1 + 2] = True
        assert (ink & covered).sum() > 0.97 * ink.sum() > 0
        assert (ink & covered).sum() > 0.06 * covered.sum()
