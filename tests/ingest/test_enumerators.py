import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.headings.enumerators import parse_enumerator, resolve_numberings


def read(*lines, scanned=False):
    numberings = resolve_numberings([parse_enumerator(line, scanned) for line in lines])
    return [numbering and (numbering.pattern, numbering.numbers) for numbering in numberings]


@pytest.mark.parametrize(
    ("enumerator", "pattern", "numbers"),
    [
        ("1. ", "0.", (1,)),
        ("12 ", "0", (12,)),
        ("2.1 ", "0.0", (2, 1)),
        ("2.1.", "0.0.", (2, 1)),
        ("II.3.1 ", "I.0.0", (2, 3, 1)),
        ("a) ", "a)", (1,)),
        ("(iv) ", "(i)", (4,)),
        ("NOTE 4 – ", "NOTE 0 -", (4,)),
        ("Note 10 : ", "Note 0:", (10,)),
        ("➢ 3.6 - ", "➢ 0.0 -", (3, 6)),
        ("V. ", "I.", (5,)),
        ("§ 3a ", "§ 0", (3,)),
        ("Article 1er ", "Article 0", (1,)),
    ],
)
def test_enumerators(enumerator, pattern, numbers):
    assert read(enumerator + "Capital") == [(pattern, numbers)]
    assert parse_enumerator(enumerator + "Capital").length == len(enumerator)


@pytest.mark.parametrize(
    "line",
    ["A company", "I agree", "S.A. Alvia", "1.250,00 EUR", "31.12.2020", "2020 in brief", "Notes", "Parti", "Il est"],
)
def test_words_amounts_and_dates_are_none(line):
    assert read(line) == read(line, scanned=True) == [None]


def test_the_series_tells_letters_from_numerals():
    assert read("H. Tax", "I. Staff")[1] == ("A.", (9,))
    assert read("A. Assets", "I. Land", "II. Plant")[1:] == [("I.", (1,)), ("I.", (2,))]


@pytest.mark.parametrize(
    ("misread", "printed"),
    [
        (["l. A", "2, B"], ["1. A", "2. B"]),
        (["4. A", "S. B"], ["4. A", "5. B"]),
        (["I. A", "Il. B", "111. C"], ["I. A", "II. B", "III. C"]),
        (["2,1 A", "2.2 B"], ["2.1 A", "2.2 B"]),
        (["NOTE 9 -— A", "N0TE 1O — B"], ["NOTE 9 - A", "NOTE 10 - B"]),
    ],
)
def test_ocr_slips_are_mended_on_scans(misread, printed):
    assert read(*misread, scanned=True) == read(*printed) != read(*misread)


@given(st.text("0129.,)( -IVlaANOTE§➢", max_size=40) | st.text(max_size=40), st.booleans())
def test_any_text_parses_or_is_declined(text, scanned):
    enumerator = parse_enumerator(text, scanned)
    assert enumerator is None or (0 < enumerator.length <= len(text) and enumerator.numberings)
