"""Reads what a PDF page holds as text, and decides whether OCR has to look at it as well."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from ingest.readers.characters import Frame
from ingest.readers.drawings import Drawings, read_drawings
from ingest.readers.errors import Unreadable
from ingest.readers.files import load_page
from ingest.readers.geometry import NO_BOXES, Boxes, turn_boxes, turn_page, turn_tokens
from ingest.readers.order import arrange
from ingest.readers.stages import Unread
from ingest.readers.text_layer import TextLayer, read_text_layer
from ingest.reading import Page, Reading, Stream

# A picture under these shares of the page's area and width is a logo or a signature.
_SMALLEST_PICTURE, _NARROWEST_PICTURE = 0.005, 0.3
_MARGIN = 0.09


def read_digital_page(document: pypdfium2.PdfDocument, number: int) -> Reading | Unread:
    with closing(_with_fields_printed(document, number)) as source:
        frame, rotation = Frame(*source.get_bbox()), source.get_rotation()
        if min(frame.size) <= 0:
            raise Unreadable(f"The PDF is damaged: the crop box of page {number} leaves nothing to see.")
        # `turn` counts from the page as a viewer shows it, so the page before its /Rotate is turned back.
        unturned = Page(number, *frame.size, turn=-rotation % 360)
        layer = read_text_layer(source.get_textpage(), frame, unturned)
        drawings = read_drawings(source, frame)
        upright = [draft for draft in layer.drafts if draft.stream[0] == Stream.BODY]
        page = max(upright, key=len).pages[0] if upright else turn_page(unturned, rotation)
        if page.turn:
            # PDFium sorts a line's pieces from the displayed page's left, which breaks words that run another way.
            source.set_rotation((rotation + page.turn) % 360)
            layer = read_text_layer(source.get_textpage(), frame, unturned)
            source.set_rotation(rotation)
        reading = lay_out(page, layer.drafts, turn_boxes(drawings.rules, page.turn + rotation))
        needs_ocr = _lacks_text(layer, drawings, len(reading)) or _has_text_in_pictures(
            source, drawings, turn_boxes(reading.box, -page.turn)
        )
    return Unread(number, layer.drafts, reading) if needs_ocr else reading


def lay_out(page: Page, drafts: Sequence[Reading], rules: Boxes, skew: float = 0.0) -> Reading:
    """One page in reading order. Text that runs another way comes last; in a margin it is a stamp."""
    level = [draft for draft in drafts if draft.pages[0].turn == page.turn and draft.stream[0] == Stream.BODY]
    parts = [arrange(level[0] if len(level) == 1 else Reading.join([page], level), rules, skew)] if level else []
    for draft in drafts:
        if draft not in level:
            part = turn_tokens(arrange(draft, NO_BOXES), page.turn - draft.pages[0].turn)
            in_margin = (part.box[:, 2:] < _MARGIN).any(axis=1) | (part.box[:, :2] > 1 - _MARGIN).any(axis=1)
            parts.append(replace(part, stream=np.where(in_margin, np.uint8(Stream.STAMP), part.stream)))
    if not parts:
        return Reading.from_columns(page, [], [], NO_BOXES)
    return replace(parts[0], pages=(page,)) if len(parts) == 1 else Reading.join([page], parts)


def _with_fields_printed(document: pypdfium2.PdfDocument, number: int) -> pypdfium2.PdfPage:
    """The values of form fields, typed notes and stamps are not part of a page until it is flattened."""
    page = load_page(document, number)
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        pdfium.FPDFPage_CloseAnnot(annotation)
        if kind in (pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_STAMP):
            # Flattening rewrites the page's boxes, and overlooks inherited ones.
            visible = page.get_bbox()
            page.set_mediabox(*visible)
            page.set_cropbox(*visible)
            pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
            page.close()
            return document[number - 1]
    return page


def _lacks_text(layer: TextLayer, drawings: Drawings, tokens: int) -> bool:
    """Whether text was left out as garbage, or there is none and yet something is drawn."""
    if not tokens:
        return bool(layer.untrusted or drawings.curve_segments or len(drawings.pictures))
    return layer.lost_words or layer.untrusted >= min(tokens / 20, 12)


def _has_text_in_pictures(source: pypdfium2.PdfPage, drawings: Drawings, written: Boxes) -> bool:
    """`written` has the boxes of the digital tokens, on the page as a viewer shows it."""
    pictures = turn_boxes(drawings.pictures, source.get_rotation())
    areas = (pictures[:, 2:] - pictures[:, :2]).prod(axis=1)
    # Letters drawn as curves, or a scan stored in pieces.
    if drawings.curve_segments > 500 + 40 * len(written) or (len(pictures) > 3 and areas.sum() > 0.6 > 2 * areas.max()):
        pictures, areas = np.vstack([pictures, np.array([0, 0, 1, 1], np.float32)]), np.append(areas, 1)
    large = (pictures[:, 2] - pictures[:, 0] >= _NARROWEST_PICTURE) & (areas >= _SMALLEST_PICTURE)
    if not large.any():
        return False
    pictures, centres = pictures[large], (written[:, :2] + written[:, 2:]) / 2
    over = ((centres >= pictures[:, None, :2]) & (centres <= pictures[:, None, 2:])).all(axis=2)
    is_background = over @ (written[:, 2:] - written[:, :2]).prod(axis=1) >= 0.08 * areas[large]
    if is_background.all():
        return False
    # Imported here because it brings in SciPy, which most filings never need.
    from ingest.readers.pictures import shows_text

    return shows_text(source, pictures[~is_background], written)
