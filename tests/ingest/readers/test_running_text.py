import pytest

from ingest.readers.filing import read_filing
from ingest.readers.identity import Identity, identify
from ingest.reading import PageKind, Stream
from tests.ingest.readers.printing import ENGLISH, FRENCH, Printer, body, lines


def test_a_two_page_annex_has_running_text_and_a_sentence_crosses_it(tmp_path):
    printer = Printer()
    for number, (y, text) in enumerate([(740, "formed on 4 April"), (110, "1983 in Wiltz")], 1):
        printer.write(50, 40, "Ferzen S.A.", "Notes to the accounts 2021").write(50, y, text)
        printer.write(50, 810, "Fiduciaire Norri").write(500, 810, f"Page {number} of 2").next_page()
    filing = read_filing(printer.to(tmp_path))
    assert body(filing) == "formed on 4 April 1983 in Wiltz"
    assert lines(filing, Stream.HEADER) == ["Ferzen S.A.", "Notes to the accounts 2021"] * 2
    assert lines(filing, Stream.FOOTER) == ["Fiduciaire Norri", "Page 1 of 2", "Fiduciaire Norri", "Page 2 of 2"]


def test_headings_that_open_successive_pages_are_not_a_header(tmp_path):
    printer = Printer()
    for number, text in enumerate([ENGLISH, FRENCH], 1):
        printer.write(50, 80, f"Note {number}", font="Helvetica-Bold").write(50, 110, *text).next_page()
    assert lines(read_filing(printer.to(tmp_path)), Stream.HEADER) == []


def test_the_repeated_first_row_of_a_long_table_is_not_a_header(tmp_path):
    printer = Printer()
    for name in ("Ferzen", "Norri"):
        for x, title, value in ((50, "Holding", name), (250, "Share", "25"), (400, "Value", "1,000")):
            printer.write(x, 60, title).write(x, 78, value)
        printer.next_page()
    assert lines(read_filing(printer.to(tmp_path)), Stream.HEADER) == []


def form_page(footer):
    printer = Printer().write(30, 30, "Registre de Commerce et des Sociétés", "Numéro RCS : B123456", size=9)
    printer.write(30, 53, "Référence de dépôt : L220000001", "Déposé et enregistré le 26/05/2022", size=9)
    printer.write(270, 60, "RCSL Nr. : B123456").write(430, 60, "Matricule : 2010 2222 580")
    printer.write(270, 120, "BILAN", "Exercice du 01/07/2020 au 30/06/2021 (en EUR)")
    return printer.write(270, 170, "Ferzen S.à r.l.", "12, rue Neuve").write(150, 815, footer, size=8).next_page()


@pytest.mark.parametrize(
    "footer",
    [
        "Les notes figurant en annexe font partie intégrante des comptes annuels",
        "Die Anhänge sind integraler Bestandteil der Jahresabschlüsse",
        "The notes in the annex form an integral part of the annual accounts",
    ],
)
def test_a_form_page_is_recognised_and_says_whose_filing_it_is(tmp_path, footer):
    filing = read_filing(form_page(footer).write(50, 300, *FRENCH).to(tmp_path))
    assert filing.page_kinds == [PageKind.FORM, PageKind.ANNEX]
    assert identify(filing) == Identity("B123456", "Ferzen S.à r.l.", 2021)
    assert len(lines(filing, Stream.STAMP)) == 4


def test_a_similar_sentence_makes_no_form_and_the_stamp_gives_the_number(tmp_path):
    filing = read_filing(form_page("The accompanying notes form an integral part of the annual accounts").to(tmp_path))
    assert filing.page_kinds == [PageKind.ANNEX]
    assert identify(filing) == Identity("B123456")


def test_a_page_number_right_under_a_short_text_is_a_footer(tmp_path):
    filing = read_filing(Printer().write(50, 100, *ENGLISH).write(280, 160, "Page 1").to(tmp_path))
    assert (lines(filing), lines(filing, Stream.FOOTER)) == (ENGLISH, ["Page 1"])
