"""Draws typeset sheets as a PDF, digital or with its annex scanned."""

from io import BytesIO
from itertools import groupby
from operator import attrgetter

import numpy as np
import pypdfium2
from PIL import Image
from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from ingest.demo.typesetting import Sheets, character_widths
from ingest.reading import PageKind

_SCAN_DPI = 200


def draw_pdf(sheets: Sheets, pictures: dict[int, ImageReader] | None = None) -> bytes:
    """A page that has a picture shows only that."""
    file = BytesIO()
    canvas = Canvas(file, invariant=True, pageCompression=True)
    by_page = attrgetter("page")
    for page, runs in groupby(sorted(sheets.runs, key=by_page), by_page):
        height = sheets.sizes[page - 1][1]
        canvas.setPageSize(sheets.sizes[page - 1])
        if pictures and page in pictures:
            canvas.drawImage(pictures[page], 0, 0, *sheets.sizes[page - 1])
            canvas.showPage()
            continue
        for shape in sheets.rectangles:
            if shape.page == page:
                canvas.setFillColor(HexColor(shape.colour))
                canvas.rect(shape.x, height - shape.top - shape.height, shape.width, shape.height, stroke=0, fill=1)
        text = canvas.beginText()
        for (style, stretch), alike in groupby(runs, attrgetter("style", "stretch")):
            character_widths(style.font)
            text.setFont(style.font, style.size)
            text.setFillColor(HexColor(style.colour))
            text.setWordSpace(stretch)
            for run in alike:
                text.setTextOrigin(run.x, height - run.baseline)
                text.textOut(run.string)
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def draw_scan(sheets: Sheets, seed: int) -> bytes:
    """The annex's pages are grey, speckled and slightly crooked pictures."""
    random, pictures = np.random.default_rng(seed), {}
    with pypdfium2.PdfDocument(draw_pdf(sheets)) as document:
        for index in [index for index, kind in enumerate(sheets.kinds) if kind == PageKind.ANNEX]:
            picture = document[index].render(_SCAN_DPI / 72, grayscale=True).to_pil()
            # Little enough that the true boxes still hold their words.
            picture = picture.rotate(random.uniform(-0.25, 0.25), Image.Resampling.BILINEAR, fillcolor=255)
            grain = random.integers(12, 24, (picture.height, picture.width), np.uint8)
            jpeg = BytesIO()
            Image.fromarray(np.asarray(picture.point(lambda grey: grey * 0.89)) + grain).save(jpeg, "JPEG", quality=50)
            pictures[index + 1] = ImageReader(jpeg)
    return draw_pdf(sheets, pictures)
