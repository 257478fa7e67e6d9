import io
import struct
import sys
import zlib

import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ingest.readers import files
from ingest.readers.errors import MissingTool, Unreadable
from ingest.readers.filing import read_filing
from ingest.readers.render import page_image
from ingest.readers.settings import ReadingSettings
from ingest.readers.tools import missing_tools
from ingest.reading import Page
from tests.ingest.readers.printing import ENGLISH, Printer, body, scanned, slip

PDF = slip().pdf()


def without_pages():
    output = io.BytesIO()
    pypdf.PdfWriter().write(output)
    return output.getvalue()


def with_a_lost_page():
    writer = pypdf.PdfWriter()
    for _ in range(3):
        writer.add_blank_page(100, 100)
    writer.root_object["/Pages"]["/Kids"][1] = pypdf.generic.NullObject()
    writer.write(output := io.BytesIO())
    return output.getvalue()


def png(claimed_side=None):
    output = io.BytesIO()
    Image.effect_noise((200, 200), 50).save(output, "PNG")
    content = output.getvalue()
    if claimed_side:
        header = b"IHDR" + struct.pack(">II", claimed_side, claimed_side) + content[24:29]
        return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    return content


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (Printer(encrypt="secret").write(50, 50, "x").pdf(), "needs a password"),
        (PDF[: len(PDF) // 2], "truncated"),
        (PDF[: PDF.rindex(b"endstream")], "truncated"),
        (b"%PDF-1.4\nnothing of use\n%%EOF", "damaged"),
        (PDF + b"20 0 obj\n<< /V (a later ans", "truncated"),
        (with_a_lost_page(), "damaged at page 2"),
        (without_pages(), "no pages"),
        (b"<!DOCTYPE html><p>Please sign in", "not a PDF.*web page"),
        (b"plain words", "not a PDF"),
        (png()[:2000], "image is truncated"),
        (png(13_000), "150 million pixels"),
        (png(60_000), "150 million pixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_bad_file_has_its_own_reason(tmp_path, content, reason):
    (tmp_path / "filing.pdf").write_bytes(content)
    with pytest.raises(Unreadable, match=reason):
        read_filing(tmp_path / "filing.pdf")


@pytest.mark.parametrize(
    "content", [b"\xef\xbb\xbf\r\n" + PDF, PDF + bytes(3000), PDF.replace(b"startxref\n", b"startxref\n9")], ids="abc"
)
def test_a_whole_file_with_flaws_is_read(tmp_path, content):
    (tmp_path / "filing").write_bytes(content)
    assert body(read_filing(tmp_path / "filing")) == " ".join(ENGLISH)


@settings(max_examples=40)
@given(st.integers(0, len(PDF) - 1), st.binary(min_size=1, max_size=8))
def test_a_corrupted_file_is_read_or_refused(tmp_path_factory, at, noise):
    path = tmp_path_factory.getbasetemp() / "corrupted.pdf"
    path.write_bytes(PDF[:at] + noise + PDF[at + len(noise) :])
    try:
        assert len(read_filing(path).page_kinds) == 1
    except Unreadable as refusal:
        assert "PDF" in str(refusal) or "truncated" in str(refusal)


def test_a_cut_tiff_never_passes_for_a_shorter_one(tmp_path):
    pages, path = [Image.new("1", (16, 16), shade) for shade in (1, 0, 1)], tmp_path / "scan.tif"
    pages[0].save(path, save_all=True, append_images=pages[1:], compression="group4", dpi=(200, 200))
    content = path.read_bytes()
    assert files.count_image_pages(path) == 3
    for length in range(8, len(content) - 20, 3):
        path.write_bytes(content[:length])
        with pytest.raises(Unreadable, match="truncated"):
            files.count_image_pages(path)


def test_the_limits_are_stated(tmp_path, monkeypatch):
    path = slip().next_page().next_page().next_page().to(tmp_path)
    monkeypatch.setattr(files, "MAX_PAGES", 2)
    with pytest.raises(Unreadable, match="3 pages, over the limit of 2"):
        read_filing(path)
    with path.open("ab") as file:
        file.truncate(501 * 2**20)
    with pytest.raises(Unreadable, match="501 MB, over the limit of 500 MB"):
        read_filing(path)


def test_missing_programs_are_named_with_their_install_commands(tmp_path, monkeypatch):
    path = scanned(tmp_path, slip().scan())
    assert missing_tools(["fr", "de", "en"]) == []
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "platform", "linux")
    with pytest.raises(MissingTool, match=r"Tesseract.*apt-get install tesseract-ocr"):
        read_filing(path)
    with pytest.raises(MissingTool, match=r"Poppler.*apt-get install poppler-utils"):
        page_image(path, Page(1, 420, 300), 100)
    assert len(missing_tools(["fr", "de"])) == 2


def test_a_missing_language_pack_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with pytest.raises(MissingTool, match=r"Greek language pack.*install tesseract-(ocr-ell|lang)"):
        read_filing(scanned(tmp_path, slip().scan()), ReadingSettings(["el"]))
