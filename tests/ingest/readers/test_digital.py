import pytest
from PIL import Image
from pypdf.generic import RectangleObject
from reportlab.lib.pdfencrypt import StandardEncryption

from ingest.readers.filing import read_filing
from ingest.reading import PageKind, Reading, Stream
from tests.ingest.readers.printing import (
    A4,
    ENGLISH,
    FRENCH,
    GERMAN,
    Printer,
    altered,
    assert_boxes_on_ink,
    body,
    lines,
    slip,
)

SENTENCES = " ".join(ENGLISH)


def test_tokens_keep_their_spacing_and_style(tmp_path):
    printer = Printer().write(50, 200, "1. Capital", font="Times-BoldItalic", size=14)
    printer.setFillColorRGB(1, 0, 0)
    reading = read_filing(printer.write(50, 230, "l'Atelier S.A., (1,234)").to(tmp_path)).reading
    assert reading.words == ["1", ".", "Capital", "l", "'", "Atelier", "S.A.", ",", "(", "1,234", ")"]
    assert reading.text(0, len(reading)) == "1. Capital l'Atelier S.A., (1,234)"
    title, name = reading.tokens()[2], reading.tokens()[5]
    assert (title.font, title.size, title.bold, title.italic, title.colour) == ("Times-BoldItalic", 14, True, True, 0)
    assert (name.font, name.size, name.bold, name.italic, name.colour) == ("Helvetica", 10, False, False, 0xFF0000)
    assert Reading.unpack(reading.pack()).tokens() == reading.tokens()


@pytest.mark.parametrize(("rotation", "drawn"), [(0, 0), (90, 0), (180, 0), (270, 0), (90, 90), (0, 180), (270, 90)])
def test_boxes_sit_on_the_ink_however_the_page_is_turned_and_cropped(tmp_path, rotation, drawn):
    printer = Printer()
    printer.translate(300, 400)
    printer.rotate(drawn)
    printer.write(-120, A4[1] - 60, *ENGLISH).next_page().setPageSize((700, 300))
    printer.write(90, 100, *ENGLISH)

    def turn_and_crop(writer):
        writer.pages[0].rotation = rotation
        writer.pages[0].mediabox = RectangleObject([-40, 30, 595, 842])
        writer.pages[0].cropbox = RectangleObject([100, 150, 500, 700])

    path = altered(printer.to(tmp_path), turn_and_crop)
    filing = read_filing(path)
    assert body(filing) == f"{SENTENCES} {SENTENCES}"
    assert [page.turn for page in filing.reading.pages] == [(drawn - rotation) % 360, 0]
    assert [page.landscape for page in filing.reading.pages] == [drawn == 90, True]
    assert_boxes_on_ink(path, filing)


def test_text_outside_the_crop_box_is_left_out(tmp_path):
    path = Printer().write(50, 200, "shown").write(400, 200, "cut off").to(tmp_path)
    altered(path, lambda writer: setattr(writer.pages[0], "cropbox", RectangleObject([0, 0, 300, 842])))
    assert body(read_filing(path)) == "shown"


def test_sideways_text_in_a_margin_and_a_watermark_are_stamps(tmp_path):
    printer = Printer().write(100, 300, *ENGLISH)
    printer.rotate(90)
    printer.write(300, A4[1] + 30, "Filed on Monday").rotate(-45)
    filing = read_filing(printer.write(400, A4[1] - 200, "DRAFT", size=50).to(tmp_path))
    assert body(filing) == SENTENCES
    assert lines(filing, Stream.STAMP) == ["Filed on Monday", "DRAFT"]


def test_ligatures_are_spelled_out(tmp_path):
    filing = read_filing(Printer().write(50, 200, "bénéﬁce des ﬂux", font="Embedded").to(tmp_path))
    assert filing.reading.words == ["bénéfice", "des", "flux"]


def test_an_accent_drawn_over_its_letter_joins_it(tmp_path):
    filing = read_filing(Printer().write(50, 200, "cr").write(58.2, 200, "´").write(58.3, 200, "eance").to(tmp_path))
    assert body(filing) == "créance"


def test_false_bold_is_read_once(tmp_path):
    printer = Printer().write(50, 200, "Total assets").write(50.4, 200, "Total assets")
    for number, letter in enumerate("ASSETS"):
        printer.write(50 + 6 * number, 230, letter, font="Courier").write(
            50.3 + 6 * number, 230, letter, font="Courier"
        )
    assert body(read_filing(printer.to(tmp_path))) == "Total assets ASSETS"


def test_a_gap_without_a_space_character_parts_words(tmp_path):
    printer = Printer().write(50, 200, "TOTAL", font="Courier").write(81.5, 200, "ASSETS", font="Courier")
    printer.write(50, 230, "of", font="Times-Italic").write(59.7, 230, "Labor", font="Times-Italic")
    assert read_filing(printer.to(tmp_path)).reading.words == ["TOTAL", "ASSETS", "of", "Labor"]


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        (["pendant cet exer-", "cice social"], "pendant cet exercice social"),
        (["à Esch-sur-", "Alzette et"], "à Esch-sur-Alzette et"),
        (["à Mondorf-", "les-Bains"], "à Mondorf-les-Bains"),
        (["Madame Marie-", "Claire Weber"], "Madame Marie-Claire Weber"),
        (["die Lohn-", "und Gehaltskosten"], "die Lohn- und Gehaltskosten"),
        (["a one-off gain, a one-", "off loss"], "a one-off gain, a one-off loss"),
        (["rue Neuve, L-", "1234 Wiltz"], "rue Neuve, L-1234 Wiltz"),
    ],
)
def test_a_word_broken_at_a_line_end_is_mended(tmp_path, printed, read):
    assert body(read_filing(Printer().write(50, 300, *printed).to(tmp_path))) == read


def test_filled_form_fields_are_read_in_place(tmp_path):
    printer = Printer().write(50, 200, "Name").write(50, 240, "Town")
    printer.acroForm.textfield(name="name", value="Ferzen S.A.", x=120, y=A4[1] - 206, height=18, fontSize=10)
    assert body(read_filing(printer.to(tmp_path))) == "Name Ferzen S.A. Town"


def test_an_owner_password_is_no_obstacle(tmp_path):
    locked = Printer(encrypt=StandardEncryption("", "owner", canCopy=0, strength=128)).write(50, 300, *ENGLISH)
    assert body(read_filing(locked.to(tmp_path))) == SENTENCES


def test_each_page_has_its_language_and_a_short_one_its_neighbours(tmp_path):
    printer = Printer()
    for number, text in enumerate([GERMAN, FRENCH, FRENCH, ENGLISH, ["Total 12"]]):
        printer.write(50, 300 + number, *text).next_page()
    filing = read_filing(printer.next_page().to(tmp_path))
    assert [page.language for page in filing.reading.pages] == ["de", "fr", "fr", "en", "fr", ""]
    assert filing.page_kinds == [PageKind.ANNEX] * 5 + [PageKind.BLANK]


def test_a_logo_and_a_photograph_are_not_sent_to_ocr(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    logo, photograph = slip(["Fiduciaire Ferzen"], size=40).scan(), Image.effect_noise((300, 200), 60)
    printer = Printer().write(50, 300, *ENGLISH).picture(logo, 30, 20, 210, 150).picture(photograph, 50, 400, 450, 300)
    filing = read_filing(printer.to(tmp_path))
    assert (body(filing), filing.reading.pages[0].source) == (SENTENCES, "text")


def test_a_reading_packed_in_another_format_is_not_misread(tmp_path, monkeypatch):
    packed = read_filing(slip().to(tmp_path)).reading.pack()
    monkeypatch.setattr("ingest.reading._FORMAT", 2)
    with pytest.raises(ValueError, match="format 1"):
        Reading.unpack(packed)
