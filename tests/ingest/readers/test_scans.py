import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw
from pypdf.generic import DecodedStreamObject, NameObject, RectangleObject

from ingest.readers.filing import Again, read_filing
from ingest.readers.ink import Ink
from ingest.readers.second_look import with_overlooked
from ingest.readers.settings import ReadingSettings
from ingest.readers.tesseract import ONE_BLOCK, recognise
from ingest.reading import Filing, PageKind, Stream
from tests.ingest.readers.printing import (
    ENGLISH,
    FRENCH,
    GERMAN,
    SLIP,
    Printer,
    altered,
    assert_boxes_on_ink,
    body,
    lines,
    scanned,
    slip,
)

SENTENCES = " ".join(ENGLISH)
IN_ENGLISH = ReadingSettings(["en"])


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")


@pytest.mark.parametrize(("angle", "turn", "skew"), [(90, 90, 0), (180, 180, 0), (275, 270, -5), (1, 0, 0)])
def test_a_crooked_scan_is_read_and_shown_upright(tmp_path, angle, turn, skew):
    path = scanned(tmp_path, slip().scan().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    filing = read_filing(path, IN_ENGLISH)
    (page,) = filing.reading.pages
    assert lines(filing) == ENGLISH
    assert (page.source, page.turn, page.skew) == ("ocr", turn, pytest.approx(skew, abs=0.3))
    assert_boxes_on_ink(path, filing)


def test_each_scanned_page_is_read_in_its_own_language(tmp_path):
    filing = read_filing(scanned(tmp_path, slip(FRENCH).scan(), slip(GERMAN).scan()))
    assert lines(filing) == FRENCH + GERMAN
    assert [page.language for page in filing.reading.pages] == ["fr", "de"]


def test_size_and_weight_are_measured_on_a_scan(tmp_path):
    printer = (
        slip(size=11)
        .write(50, 60, "Annual Report", size=18)
        .write(50, 100, "Share capital", font="Helvetica-Bold", size=11)
    )
    tokens = {
        token.text: token for token in read_filing(scanned(tmp_path, printer.scan()), IN_ENGLISH).reading.tokens()
    }
    assert [tokens[word].size for word in ("Annual", "Share", "company")] == pytest.approx([18, 11, 11], rel=0.08)
    assert [tokens[word].bold for word in ("Annual", "Share", "company")] == [False, True, False]


def test_values_typed_on_ruled_lines_are_read(tmp_path):
    printer = Printer(SLIP).write(40, 100, "Signed by").write(130, 100, "Anne Weber", font="Courier", size=12)
    printer.rule(100, 101, 380, 101).write(40, 140, "Dated").write(130, 140, "12 March 1996", font="Courier", size=12)
    filing = read_filing(scanned(tmp_path, printer.rule(100, 141, 380, 141).scan()), IN_ENGLISH)
    assert body(filing) == "Signed by Anne Weber Dated 12 March 1996"


def test_a_figure_that_the_first_pass_missed_gets_a_second_look():
    image, scale = slip().write(340, 220, "47", size=12).scan(), 200 / 72
    first = [word for word in recognise(image, scale, "en", ONE_BLOCK) if word.text != "47"]
    *same, added = with_overlooked(first, Ink(image, scale), lambda sheet: recognise(sheet, scale, "en", ONE_BLOCK))
    assert same == first
    assert (added.text, added.x0 / scale, added.bottom / scale) == (
        "47",
        pytest.approx(340, abs=2),
        pytest.approx(220, abs=2),
    )


def test_a_scan_under_a_digital_stamp_is_read(tmp_path):
    image = slip().scan()
    ImageDraw.Draw(image).rectangle((0, 0, 60, image.height), 0)  # the scanner's lid
    filing = read_filing(
        Printer(SLIP).picture(image, 0, 0, *SLIP).write(200, 20, "Filed 12/03/2021").to(tmp_path), IN_ENGLISH
    )
    assert (body(filing), lines(filing, Stream.STAMP)) == (SENTENCES, ["Filed 12/03/2021"])


def test_text_in_a_picture_is_read_between_the_digital_text_around_it(tmp_path):
    printer = Printer().write(60, 200, "Before").picture(slip().scan().crop((100, 280, 1000, 460)), 50, 230, 324, 65)
    filing = read_filing(printer.write(60, 330, "After").to(tmp_path), IN_ENGLISH)
    assert body(filing) == f"Before {SENTENCES} After"
    assert (filing.reading.tokens()[0].font, filing.reading.tokens()[1].font) == ("Helvetica", "")


def test_an_invisible_layer_of_old_ocr_is_not_trusted(tmp_path):
    printer = Printer(SLIP).picture(slip().scan(), 0, 0, *SLIP)
    printer.drawString(50, 180, "Tlie cornpany was forrned", mode=3)
    assert body(read_filing(printer.to(tmp_path), IN_ENGLISH)) == SENTENCES


def with_broken_font(path, first_code):
    def break_character_map(writer):
        for font in writer.pages[0]["/Resources"]["/Font"].values():
            if "/ToUnicode" in font:
                broken = DecodedStreamObject()
                broken.set_data(b"begincmap 1 beginbfrange <20> <7e> <%04x> endbfrange endcmap" % first_code)
                font.get_object()[NameObject("/ToUnicode")] = writer._add_object(broken)

    return altered(path, break_character_map)


@pytest.mark.parametrize("first_code", [0xE000, 0x20 - 29, 0x100], ids=["private use", "shifted", "accented"])
def test_text_that_extracts_as_garbage_is_read_by_ocr(tmp_path, first_code):
    filing = read_filing(with_broken_font(slip(font="Embedded").to(tmp_path), first_code), IN_ENGLISH)
    assert (body(filing), filing.reading.pages[0].source) == (SENTENCES, "ocr")


def full_page():
    return Printer().write(50, 100, *ENGLISH * 10, size=12)


@pytest.mark.parametrize("amount", ["47,250", "5000"])
def test_one_amount_in_a_broken_font_is_read_on_a_full_page(tmp_path, amount):
    path = full_page().write(50, 600, "Total", size=12).write(90, 600, amount, font="Embedded", size=12).to(tmp_path)
    filing = read_filing(with_broken_font(path, 0xE000), IN_ENGLISH)
    assert body(filing) == " ".join([*ENGLISH * 10, "Total", amount])


@pytest.mark.parametrize(("marks", "name"), [("*****", "/Vera"), ("abcde", "/Wingdings-Regular")])
def test_a_few_symbols_send_no_page_to_ocr(tmp_path, monkeypatch, marks, name):
    def rename(writer):
        for font in writer.pages[0]["/Resources"]["/Font"].values():
            if "/ToUnicode" in font:
                font.get_object()[NameObject("/BaseFont")] = NameObject(name)

    monkeypatch.setenv("PATH", "")
    path = altered(full_page().write(50, 600, marks, font="Embedded", size=12).to(tmp_path), rename)
    assert read_filing(with_broken_font(path, 0xF020), IN_ENGLISH).reading.pages[0].source == "text"


def test_a_dusty_empty_scan_is_blank_without_ocr(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    paper = np.random.default_rng(1).normal(235, 5, (800, 600)).clip(0, 255).astype(np.uint8)
    paper[::97, ::89] = 0
    assert read_filing(scanned(tmp_path, Image.fromarray(paper))).page_kinds == [PageKind.BLANK]


def save_sideways_photo(image, path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image.rotate(90, expand=True).save(path, "JPEG", exif=exif, dpi=(200, 200))


def save_transparent(image, path):
    Image.merge("LA", [Image.new("L", image.size, 0), image.point(lambda level: 255 - level)]).save(
        path, "PNG", dpi=(200, 200)
    )


def save_in_16_bits(image, path):
    Image.fromarray(np.array(image, np.uint16) * 257).save(path, "TIFF", dpi=(200, 200))


def save_as_fax(image, path):
    squat = image.resize((image.width, image.height // 2)).convert("1", dither=Image.Dither.NONE)
    squat.save(path, "TIFF", compression="group4", dpi=(200, 100))


@pytest.mark.parametrize("save", [save_sideways_photo, save_transparent, save_in_16_bits, save_as_fax])
def test_image_files_are_read_as_a_viewer_shows_them(tmp_path, save):
    save(slip(size=14).scan(), tmp_path / "page")
    filing = read_filing(tmp_path / "page", IN_ENGLISH)
    assert (body(filing), filing.reading.pages[0].turn) == (SENTENCES, 0)
    assert_boxes_on_ink(tmp_path / "page", filing)


def test_reading_a_page_again_leaves_the_others_as_they_were(tmp_path):
    printer = Printer(SLIP)
    for text in (["an exer-", "cise in Esch-", "sur-Alzette"], GERMAN, ["Total"]):
        printer.write(50, 20, "Ferzen Holding Limited", size=12).write(50, 120, *text, size=12).next_page()
    path = printer.to(tmp_path)
    old = read_filing(path).reading
    kinds = [PageKind.ANNEX, PageKind.UNREADABLE, PageKind.FORM]
    new = read_filing(path, again=Again(Filing(old, kinds), [2], "de"))
    assert [page.source for page in new.reading.pages] == ["text", "ocr", "text"]
    assert new.page_kinds == [PageKind.ANNEX, PageKind.ANNEX, PageKind.FORM]
    assert (new.reading.words, new.reading.stream.tolist()) == (old.words, old.stream.tolist())
    assert [token for token in new.reading.tokens() if token.page != 2] == [t for t in old.tokens() if t.page != 2]


def test_reading_again_keeps_the_kinds_that_people_chose_and_revises_its_own(tmp_path):
    footer = "The notes in the annex form an integral part of the annual accounts"
    printer = slip().next_page().write(50, 120, "Balance sheet", size=12).write(30, 280, footer, size=11)
    path = printer.next_page().write(50, 120, "Profit and loss", size=12).write(30, 250, footer, size=11).to(tmp_path)
    (first := tmp_path / "first.pdf").write_bytes(path.read_bytes())
    # The third page's footer is missed at first.
    altered(first, lambda writer: setattr(writer.pages[2], "cropbox", RectangleObject([0, 100, *SLIP])))
    old = read_filing(first)
    assert old.page_kinds == [PageKind.ANNEX, PageKind.FORM, PageKind.ANNEX]
    chosen = Filing(old.reading, [PageKind.FORM, PageKind.ANNEX, PageKind.ANNEX])
    new = read_filing(path, again=Again(chosen, [1, 2, 3], "en"))
    assert new.page_kinds == [PageKind.FORM, PageKind.ANNEX, PageKind.FORM]
