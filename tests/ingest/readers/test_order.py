import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ingest.readers.filing import read_filing
from ingest.readers.geometry import NO_BOXES
from ingest.readers.order import arrange
from ingest.reading import Page, Reading
from tests.ingest.readers.printing import ENGLISH, FRENCH, Printer, body, lines


def test_columns_are_read_one_after_the_other_even_when_drawn_across(tmp_path):
    printer = Printer().write(150, 200, "A title that runs over both of the columns below it")
    for number, (left, right) in enumerate(zip(ENGLISH * 2, FRENCH * 2, strict=True)):
        printer.write(50, 240 + 12 * number, left).write(310, 240 + 12 * number, right)
    filing = read_filing(printer.write(50, 340, " ".join(ENGLISH[:2])).to(tmp_path))
    assert lines(filing)[1:] == [*ENGLISH * 2, *FRENCH * 2, " ".join(ENGLISH[:2])]


def test_a_table_is_read_row_by_row_even_when_drawn_column_by_column(tmp_path):
    printer = Printer().write(50, 300, "Cash at bank", "creditors", "Net assets")
    printer.write(300, 300, "1 200", "(300)", "900").write(360, 300, "-", "20", "5")
    expected = ["Cash at bank", "1 200", "-", "creditors", "(300)", "20", "Net assets", "900", "5"]
    assert lines(read_filing(printer.to(tmp_path))) == expected


def test_a_cell_wrapped_around_its_row_stays_together(tmp_path):
    printer = Printer()
    for y, first, second, town in (
        (300, "Ferzen Steel", "Trading GmbH", "Trier"),
        (321, "Norri Rail", "Parts SA", "Metz"),
    ):
        printer.write(50, y, first).write(200, y + 5, town).write(300, y + 5, "25.00").write(50, y + 10, second)
    expected = "Ferzen Steel Trading GmbH Trier 25.00 Norri Rail Parts SA Metz 25.00"
    assert body(read_filing(printer.to(tmp_path))) == expected


def test_cells_wrapped_below_their_row_stay_together(tmp_path):
    printer = Printer().write(50, 300, "Amounts owed to").write(200, 300, "12, rue Neuve,").write(350, 300, "500")
    printer.write(50, 312, "Group Undertakings").write(200, 312, "L-1234 Wiltz")
    printer.write(50, 324, "Other").write(200, 324, "Paris").write(350, 324, "70")
    expected = "Amounts owed to Group Undertakings 12, rue Neuve, L-1234 Wiltz 500 Other Paris 70"
    assert body(read_filing(printer.to(tmp_path))) == expected


def test_captions_and_their_answers_alternate(tmp_path):
    printer = Printer().write(50, 300, "Director").write(200, 300, "Anne Weber")
    printer.write(50, 312, "Secretary").write(200, 312, "Paul Thill")
    assert body(read_filing(printer.to(tmp_path))) == "Director Anne Weber Secretary Paul Thill"


def test_the_boxes_of_a_ruled_form_are_read_one_by_one(tmp_path):
    printer = Printer().write(55, 300, "Name", size=8).write(305, 300, "Number", size=8)
    printer.write(55, 316, "Ferzen Steel").write(305, 316, "B 1234").write(55, 330, "Trading GmbH")
    printer.rule(50, 288, 500, 288).rule(50, 340, 500, 340).rule(300, 288, 300, 340)
    assert body(read_filing(printer.to(tmp_path))) == "Name Ferzen Steel Trading GmbH Number B 1234"


def test_an_enumerator_or_a_bullet_stays_on_the_line_of_its_text(tmp_path):
    printer = Printer().write(50, 300, "2.1").write(90, 300, "Fixed assets").write(50, 330, "-").write(70, 330, "Land")
    assert lines(read_filing(printer.to(tmp_path))) == ["2.1 Fixed assets", "- Land"]


@given(
    st.lists(
        st.tuples(st.integers(0, 50), st.integers(0, 30), st.integers(0, 25), st.sampled_from([6, 10, 24])), max_size=60
    ),
    st.sampled_from(["text", "ocr"]),
)
def test_any_page_keeps_every_token_once(placed, source):
    words = [("word" + "s" * number, str(number))[x % 2] for number, (x, *_) in enumerate(placed)]
    boxes = np.array([(10 * x, 6 * y, 10 * (x + width), 6 * y + size) for x, y, width, size in placed]) / 800
    draft = Reading.from_columns(Page(1, 800, 800, source), words, [""], boxes, size=[size for *_, size in placed])
    arranged = arrange(draft, NO_BOXES)
    assert sorted(arranged.words) == sorted(words)
    assert (np.diff(arranged.line) >= 0).all()


def test_tables_set_side_by_side_are_read_one_after_the_other(tmp_path):
    printer, expected = Printer(), []
    for x, y, kind in ((50, 300, "Listed"), (310, 319, "Private")):
        for number in range(5):
            expected += [f"{kind} holding number {number}", f"{number},000"]
            printer.write(x, y + 13 * number, expected[-2]).write(x + 200, y + 13 * number, expected[-1])
    assert lines(read_filing(printer.to(tmp_path))) == expected
