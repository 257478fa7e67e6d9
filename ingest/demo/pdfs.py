"""Draws typeset sheets as a PDF, digital or with its annex scanned."""

from io import BytesIO
from itertools import groupby
from operator import attrgetter

import numpy as np
import pypdfium2
from PIL import Image
from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas

from ingest.demo.typesetting import Sheets, character_widths
from ingest.reading import PageKind

_SCAN_DPI = 200


def draw_pdf(sheets: Sheets) -> bytes:
    file = BytesIO()
    canvas = Canvas(file, invariant=True, pageCompression=True)
    by_page = attrgetter("page")
    for page, runs in groupby(sorted(sheets.runs, key=by_page), by_page):
        height = sheets.sizes[page - 1][1]
        canvas.setPageSize(sheets.sizes[page - 1])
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


def scan_annex(pdf: bytes, kinds: list[PageKind], seed: int) -> bytes:
    """Replace the annex's pages by grey, speckled and slightly crooked pictures of them."""
    random, file = np.random.default_rng(seed), BytesIO()
    with pypdfium2.PdfDocument(pdf) as document:
        for index in [index for index, kind in enumerate(kinds) if kind == PageKind.ANNEX]:
            size = document.get_page_size(index)
            picture = document[index].render(_SCAN_DPI / 72, grayscale=True).to_pil()
            # Little enough that the true boxes still hold their words.
            picture = picture.rotate(random.uniform(-0.25, 0.25), Image.Resampling.BILINEAR, fillcolor=255)
            grain = random.integers(12, 24, (picture.height, picture.width), np.uint8)
            jpeg = BytesIO()
            Image.fromarray(np.asarray(picture.point(lambda grey: grey * 0.89)) + grain).save(jpeg, "JPEG", quality=50)
            image = pypdfium2.PdfImage.new(document)
            image.load_jpeg(jpeg, inline=True)
            image.set_matrix(pypdfium2.PdfMatrix().scale(*size))
            document.del_page(index)
            page = document.new_page(*size, index=index)
            page.insert_obj(image)
            page.gen_content()
        document.save(file)
    return file.getvalue()
