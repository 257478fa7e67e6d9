import os
import tarfile
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import sources
from ingest.sources import FilingFile, RefusedFile, TableFile, clean_name, files_at, files_uploaded
from tests.ingest.given_files import as_uploads, zipped

PDF = b"%PDF-1.4 enough to be taken for one"
ARCHIVE = zipped({"a.pdf": PDF, "é/b.pdf": PDF})


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def found(*paths):
    """Each filing's content, or the reason for its refusal."""
    outcomes = {}
    for file in files_at(paths):
        if isinstance(file, FilingFile | TableFile):
            outcomes[file.name] = file.file.read()
        elif isinstance(file, RefusedFile):
            outcomes[file.name] = file.reason
    return outcomes


def test_names_are_paths_below_the_folder_without_litter(tmp_path):
    decomposed = unicodedata.normalize("NFD", "2023/Société.PDF")
    litter = dict.fromkeys([".DS_Store", "__MACOSX/._a.pdf", "2023/._b.pdf", "Thumbs.db", "~$table.xlsx"], b"x")
    write(tmp_path, {decomposed: PDF, "a.pdf": PDF, "no-extension": PDF} | litter)
    assert found(tmp_path) == {"2023/Société.PDF": PDF, "a.pdf": PDF, "no-extension": PDF}
    assert found(tmp_path / decomposed) == {"Société.PDF": PDF}


def test_a_name_from_an_old_disk_keeps_its_accents(tmp_path):
    write(tmp_path, {os.fsdecode("Société.pdf".encode("cp1252")): PDF})
    assert list(found(tmp_path)) == ["Société.pdf"]


def test_a_link_back_up_is_not_followed_for_ever(tmp_path):
    write(tmp_path, {"deep/a.pdf": PDF})
    (tmp_path / "deep/up").symlink_to(tmp_path)
    (tmp_path / "gone.pdf").symlink_to(tmp_path / "nowhere")
    assert found(tmp_path) == {"deep/a.pdf": PDF, "gone.pdf": "This is a broken link or a special file."}


def test_zips_open_alone_in_folders_and_in_each_other(tmp_path):
    archive = zipped({"x\\a.pdf": PDF, "../b.pdf": PDF, "__MACOSX/x/._a.pdf": b"x", "in.ZIP": zipped({"c.pdf": PDF})})
    write(tmp_path, {"sub/all.zip": archive})
    assert set(found(tmp_path / "sub/all.zip")) == {"x/a.pdf", "b.pdf", "in.ZIP/c.pdf"}
    assert set(found(tmp_path)) == {"sub/all.zip/x/a.pdf", "sub/all.zip/b.pdf", "sub/all.zip/in.ZIP/c.pdf"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_zip_names_without_the_unicode_flag(tmp_path, encoding):
    name = "Été à Köln.pdf".encode(encoding)
    placeholder = "n" * len(name)
    write(tmp_path, {"a.zip": zipped({placeholder: PDF}).replace(placeholder.encode(), name)})
    assert list(found(tmp_path)) == ["Été à Köln.pdf"]


def test_each_fault_has_its_own_reason_and_the_rest_go_on(tmp_path):
    archive = zipped({"hurt.pdf": PDF + b"ABCD", "whole.pdf": PDF}, zipfile.ZIP_STORED)
    files = {"a.zip": archive.replace(b"ABCD", b"abcd"), "cut.zip": archive[:50], "empty.pdf": b"", "b.docx": b"text"}
    outcomes = found(write(tmp_path, files | {"nothing.zip": zipped({})}))
    assert outcomes.pop("whole.pdf") == PDF
    causes = {"hurt.pdf": "unpacked", "cut.zip": "damaged", "empty.pdf": "empty", "b.docx": "not a PDF"}
    assert all(cause in outcomes[name] for name, cause in (causes | {"nothing.zip": "ZIP is empty"}).items())


def test_another_kind_of_archive_is_never_taken_for_its_first_filing(tmp_path):
    folder = write(tmp_path / "filings", {"a.pdf": PDF, "b.pdf": PDF})
    with tarfile.open(tmp_path / "all.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
        for file in folder.iterdir():
            archive.add(file, file.name)
    write(tmp_path, {"download": zipped({"a.pdf": PDF}, zipfile.ZIP_STORED), "misnamed.zip": PDF})
    outcomes = found(*(tmp_path / name for name in ("all.tar", "download", "misnamed.zip")))
    assert "Unpack" in outcomes["all.tar"] and "Unpack" in outcomes["download"] and outcomes["misnamed.zip"] == PDF


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 5000)
    nested = PDF
    for name in ("a.pdf", "3.zip", "2.zip", "1.zip"):
        nested = zipped({name: nested})
    files = {"big.pdf": PDF * 50, "holds.zip": zipped({"in.pdf": PDF * 50}), "swells.zip": zipped({"c.pdf": PDF * 500})}
    outcomes = found(write(tmp_path, files | {"nested.zip": nested}))
    assert "the limit is" in outcomes["big.pdf"] and "the limit is" in outcomes["in.pdf"]
    assert "unpacks to" in outcomes["swells.zip"]
    assert "3 deep" in outcomes["1.zip/2.zip/3.zip"]


@given(st.text(st.characters(codec=None), max_size=40))
def test_any_name_can_be_stored(name):
    cleaned = clean_name(name)
    assert cleaned.encode() and "\0" not in cleaned and not {"", ".."} & set(cleaned.split("/"))
    assert clean_name(cleaned) == cleaned


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, len(ARCHIVE) - 1), st.integers(0, 255)), max_size=4))
def test_a_damaged_zip_gives_whole_files_or_refusals(damage):
    content = bytearray(ARCHIVE)
    for place, value in damage:
        content[place] = value
    for file in files_uploaded(as_uploads({"a.zip": bytes(content)}), ["a.zip"]):
        assert not isinstance(file, FilingFile) or file.file.read() == PDF


@pytest.mark.parametrize("name", ["scan.001", "a.xls", "a.txt", "a.zip"])
@pytest.mark.parametrize("content", [PDF, b"II*\0 a TIFF", b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff\xe0"])
def test_a_filing_is_known_by_its_content(tmp_path, name, content):
    assert [type(file) for file in files_at([write(tmp_path, {name: content})])] == [FilingFile]
