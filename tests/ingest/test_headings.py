import subprocess
import sys
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.demo.filings import InventedFiling
from ingest.demo.register import Register
from ingest.headings.depths import Look, assign_depths
from ingest.headings.detect import find_headings
from ingest.headings.enumerators import parse_enumerator, resolve_numberings
from ingest.headings.outlines import outline_of
from ingest.headings.scoring import score_outline
from ingest.readers.tokenise import word_pieces
from ingest.reading import Filing, Page, PageKind, Reading, Stream, Token

PROSE = """The company keeps its books in euros and values each item separately, with the prudence that
the law requires, and it applies the same methods from one financial year to the next one,
so that readers can compare the figures."""


def typeset(*pages):
    """`*` turns bold on and off, `+` enlarges a line, `^` makes it a header, `|` parts cells, `...` is prose."""
    tokens = []
    for number, text in enumerate(pages, 1):
        y = 60
        for row, line in enumerate(text.replace("...", PROSE).strip().splitlines()):
            line = line.strip()
            size, stream = 14 if line.startswith("+") else 10, Stream.HEADER if line.startswith("^") else Stream.BODY
            y += 1.25 * size
            for column, cell in enumerate(line.lstrip("+^").split("|")):
                x = 60 if column == 0 else 300 + 70 * column
                for place, piece in enumerate(cell.split("*")):
                    for word in piece.split():
                        parts = word_pieces(word)
                        for index, part in enumerate(parts, 1):
                            box = (x / 595, (y - size) / 842, (x + len(part) * size / 2) / 595, y / 842)
                            style = {"font": f"Sans{place % 2}", "size": size, "bold": place % 2 == 1, "stream": stream}
                            tokens.append(Token(part, number, box, 9 * row + column, index == len(parts), **style))
                            x += len(part) * size / 2
                        x += size / 4
    return Reading.from_tokens([Page(number, 595, 842) for number in range(1, len(pages) + 1)], tokens)


def outline(*pages, kinds=None):
    reading = typeset(*pages)
    headings = find_headings(reading, kinds or [PageKind.ANNEX] * len(pages))
    return [(heading.depth, reading.text(heading.start, heading.end)) for heading in headings]


def notes(*titles):
    return "\n\n".join(title if "..." in title else f"{title}\n..." for title in titles)


def test_numbered_headings_with_their_patterns_and_titles():
    reading = typeset(
        notes("*NOTE 1 – General", "*NOTE 2 – Methods", "*2.1 Debtors", "*2.2 Creditors", "*NOTE 3 – Tax")
    )
    found = [(h.depth, h.pattern, reading.text(h.title_start, h.end)) for h in find_headings(reading, [PageKind.ANNEX])]
    assert found == [
        (1, "NOTE 0 -", "General"),
        (1, "NOTE 0 -", "Methods"),
        (2, "0.0", "Debtors"),
        (2, "0.0", "Creditors"),
        (1, "NOTE 0 -", "Tax"),
    ]


def test_unnumbered_headings_take_their_depths_from_their_styles():
    found = outline(notes("+*General", "+*Methods", "*Debtors", "*Creditors", "+*Capital", "+*Staff"))
    assert found == [(1, "General"), (1, "Methods"), (2, "Debtors"), (2, "Creditors"), (1, "Capital"), (1, "Staff")]


def test_a_wrapped_heading_is_one_and_a_run_in_heading_ends_before_its_paragraph():
    long = "2. Advances, loans and guarantees granted during the year to the members of the management\nand the board"
    found = outline(
        notes("*1. General", "*" + long.replace("\n", "\n*"), "*Advances.* ...", "*Guarantees.* ...", "*3. Staff")
    )
    assert found == [
        (1, "1. General"),
        (1, " ".join(long.split())),
        (2, "Advances."),
        (2, "Guarantees."),
        (1, "3. Staff"),
    ]


@pytest.mark.parametrize(
    "intruder",
    [
        "*Table 1: Debtors by maturity\n\nCustomers|1,200|900\nOthers|300|250",
        "*Customers|1,200|900\n\n*Net current assets|1,500|1,150",
        "Customers|1,200|900\n\n*Current assets\nStocks|300|250\nCash|10|20",
        "The managers are:\n1. Anne Felbach, manager\n2. Luc Dornier, manager\n3. Rita Lamson, chair",
        "*2. Debtors (continued)\n...",
        "*2. Créances (suite)\n...",
        "*2. Debtors\n...",
        "^*Alvia Holding, notes to the accounts",
    ],
)
def test_what_is_not_a_heading(intruder):
    found = outline(notes("*1. General", "*2. Debtors"), f"{intruder}\n\n" + notes("*3. Capital", "*4. Staff"))
    assert found == [(1, "1. General"), (1, "2. Debtors"), (1, "3. Capital"), (1, "4. Staff")]


def test_the_entries_of_a_contents_page_are_not_headings():
    titles = ["*1. General", "*2. Debtors", "*3. Capital", "*4. Staff"]
    reading = typeset("\n\n".join(f"{title}|2" for title in titles), notes(*titles))
    assert [reading.page[heading.start] for heading in find_headings(reading, [PageKind.ANNEX] * 2)] == [2] * 4


def test_a_balance_sheet_and_the_notes_are_parts():
    sheet = "+*Alvia Limited\n+*Balance sheet\n\n*Stocks|10|20\n*Debtors|30|40\n*Net assets|40|60"
    found = outline(sheet, "+*Notes to the accounts\n\n" + notes("*1. General", "*2. Debtors", "*3. Staff"))
    assert found[:3] == [(1, "Balance sheet"), (1, "Notes to the accounts"), (2, "1. General")]


def test_only_annex_pages_have_headings():
    pages = notes("*A. Assets", "*B. Debts"), notes("*1. General", "*2. Staff")
    assert outline(*pages, kinds=[PageKind.FORM, PageKind.ANNEX]) == [(1, "1. General"), (1, "2. Staff")]
    assert outline(*pages, kinds=[PageKind.FORM] * 2) == outline("") == outline("12|34") == []


def test_invented_filings_that_the_model_has_not_seen():
    register, scores = Register(120, seed=99, templates=120), []
    for index in range(register.count):
        filing = InventedFiling(register, index).filing()
        found = Filing(filing.reading, filing.page_kinds, find_headings(filing.reading, filing.page_kinds))
        scores.append(score_outline(outline_of(filing), outline_of(found)))
    assert mean(score.title_f1 for score in scores) > 0.96
    assert mean(score.toc for score in scores) > 0.95


def test_detecting_needs_neither_scikit_learn_nor_django():
    code = "import sys, ingest.headings.detect as d; d.current_model(); print({'sklearn', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("enumerators", "depths"),
    [
        ("1. 2. 2.1 2.1.1 2.2 3.", "1 1 2 3 2 1"),
        ("A. I. 1. 2. II. B. I.", "1 2 3 3 2 1 2"),
        ("1. a) b) 2. a) 4.", "1 2 2 1 2 1"),
        ("1. 2. - - 3. -", "1 1 2 2 1 2"),
        ("1. 1.1.1 3.2 4.", "1 2 2 1"),
    ],
)
def test_depths_from_numbering_alone(enumerators, depths):
    numberings = resolve_numberings([parse_enumerator(f"{each} Title") for each in enumerators.split()])
    assert assign_depths([Look(bold=True, numbering=each) for each in numberings]) == list(map(int, depths.split()))


@pytest.mark.parametrize(
    ("sizes", "depths"),
    [
        ((2, 1.4, 1.2, 1.4, 1.2), [1, 1, 2, 1, 2]),
        ((2, 1.6, 2, 1.4, 1.2, 1.4, 1.2, 1.4), [1, 1, 1, 1, 2, 1, 2, 1]),
        ((1.4, 1.2, 3, 1.2, 1.4, 1.2), [1, 2, 1, 2, 1, 2]),
    ],
    ids=["title", "title printed twice", "pull quote"],
)
def test_a_title_or_a_pull_quote_does_not_push_the_sections_down(sizes, depths):
    assert assign_depths([Look(size) for size in sizes]) == depths


WORDS = st.sampled_from(
    ["1.", "2.", "2.1", "a)", "Note", "I.", "Capital", "and", "STAFF", "12,50", "*", "|", "•", "\uf0b7"]
)
LINES = st.builds(
    lambda mark, words: mark + " ".join(words), st.sampled_from(["", "+", "*"]), st.lists(WORDS, max_size=5)
)


@given(
    st.lists(st.lists(LINES | st.just("...") | st.text(max_size=8), max_size=14).map("\n".join), min_size=1, max_size=3)
)
def test_any_text_gives_ordered_headings_in_a_tree(pages):
    reading = typeset(*pages)
    end = depth = 0
    for heading in find_headings(reading, [PageKind.ANNEX] * len(pages)):
        assert end <= heading.start <= heading.title_start <= heading.end <= reading.body_end
        assert 1 <= heading.depth <= depth + 1
        end, depth = heading.end, heading.depth


@given(st.lists(st.tuples(st.sampled_from([1, 1.2, 1.5]), st.lists(st.booleans(), min_size=7, max_size=7), WORDS)))
def test_any_looks_give_a_tree(rows):
    numberings = resolve_numberings([parse_enumerator(word) for *_, word in rows])
    looks = [Look(size, *flags, page // 3, numberings[page]) for page, (size, flags, _) in enumerate(rows)]
    depths = assign_depths(looks)
    assert all(1 <= depth <= before + 1 for before, depth in zip([0, *depths], depths, strict=False))
