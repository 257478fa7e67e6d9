"""Filings written as text with their labels in it: "founded on [DATE 4 April 1983]"."""

import re
from dataclasses import replace

from ingest.readers.tokenise import word_pieces
from ingest.reading import Filing, Heading, Page, PageKind, Reading, Stream, Token
from labeling import ranges
from labeling.propagation.documents import Case, Mark
from labeling.propagation.engine import Propagator
from labeling.propagation.settings import PropagationSettings
from labeling.propagation.vocabulary import Vocabulary

TYPES = ["COMPANY", "DATE", "CAPITAL", "PERSON", "ROLE", "RESULT", "NUMBER", "RISK"]
IS_PASSAGE = {number: name == "RISK" for number, name in enumerate(TYPES)}
COLUMNS = 72
_PIECE = re.compile(r"\[[A-Z]+ |\]|[^\s\[\]]+")


def labelled(text, number=0, cluster=1, kinds=None):
    """Long lines wrap. "|" parts cells, "---" pages, "# " starts a heading and "^ " a running header."""
    tokens, headings, marks, opened = [], [], [], []
    pages = text.split("---")
    for page, page_text in enumerate(pages, 1):
        row = 0
        for line in filter(None, map(str.strip, page_text.splitlines())):
            prefix, line = (line[0], line[2:]) if line[:2] in ("# ", "^ ") else ("", line)
            first = len(tokens)
            for column, cell in enumerate(line.split("|")):
                place = 0 if not column else 16 + 18 * column
                for piece in _PIECE.finditer(cell):
                    if piece[0] == "]":
                        marks.append((*opened.pop(), len(tokens)))
                    elif piece[0].startswith("["):
                        opened.append((TYPES.index(piece[0][1:-1]), len(tokens)))
                    else:
                        if place + len(piece[0]) > COLUMNS and not column and tokens[-1].space:
                            row, place = row + 1, 0
                        words = word_pieces(piece[0])
                        for index, word in enumerate(words, 1):
                            space = index == len(words) and not cell[piece.end() :].lstrip("]")[:1].strip()
                            top, left = 0.06 + 0.018 * row, 0.08 + 0.01 * place
                            box = (left, top, left + 0.01 * len(word), top + 0.013)
                            style = {"bold": prefix == "#", "stream": Stream(prefix == "^")}
                            tokens.append(Token(word, page, box, 10 * row + column, space, "Times", 10, **style))
                            place += len(word) + space
            if prefix == "#":
                headings.append((first, len(tokens)))
            row += 1
    # The reading puts running text after the body.
    moved = {old: new for new, old in enumerate(sorted(range(len(tokens)), key=lambda n: tokens[n].stream))}
    reading = Reading.from_tokens([Page(n, 595, 842, language="en") for n in range(1, len(pages) + 1)], tokens)
    found = [Heading(moved[start], moved[start] + 2, moved[end - 1] + 1, 1, "0.") for start, end in headings]
    filing = Filing(reading, kinds or [PageKind.ANNEX] * len(pages), found)
    labels = sorted((Mark(kind, moved[start], moved[end - 1] + 1) for kind, start, end in marks), key=lambda m: m.start)
    checked = dict.fromkeys(IS_PASSAGE, ranges.from_mask(filing.in_annex))
    return Case(number, filing, cluster, cluster, labels, checked=checked)


def unlabelled(case):
    return replace(case, labels=(), checked={})


def find(sources, *targets):
    vocabulary = Vocabulary(case.filing for case in (*sources, *targets))
    return Propagator(sources, vocabulary, IS_PASSAGE).find([unlabelled(case) for case in targets])


def values(case, marks):
    return sorted((TYPES[mark.type_id], case.filing.reading.text(mark.start, mark.end)) for mark in marks)


def propagated(findings):
    return [guess for guess in findings.guesses if guess.confidence >= PropagationSettings().threshold]


def annex(
    company="Ferzen Invest S.A.",
    date="4 April 1983",
    capital="EUR 12,500.00",
    managers=(("Ada Welter", "chair"), ("Luc Thill", "treasurer")),
    rows=("Legal reserve | 1,250.00 | 1,100.00", "Retained earnings | 8,410.20 | 310.75"),
    result="654.83",
    order="general capital result board",
    extra="",
):
    """One template's wording, with a document's own values."""
    listed = "\n".join(f"- [PERSON {name}], [ROLE {role}]" for name, role in managers)
    table = "\n".join(rows)
    sections = {
        "general": f"""General information
            The company [COMPANY {company}] was incorporated on [DATE {date}] for an unlimited period.
            It is governed by the law of 10 August 1915 on commercial companies, as amended.""",
        "capital": f"""Subscribed capital
            The subscribed capital amounts to [CAPITAL {capital}] and is fully paid up.""",
        "result": f"""Movements in equity
            Caption | 2021 | 2020
            {table}
            Result for the year | [RESULT {result}] | 9,089.81
            Interim dividends | 1,523.01 | 138.17""",
        "board": f"""Management
            The board is made up of:
            {listed}
            They received no fees during the year.""",
    }
    body = "\n".join(f"# {number}. {sections[name]}" for number, name in enumerate(order.split(), 1))
    return f"^ [COMPANY {company}]\n^ Notes to the annual accounts\n{body}\n{extra}"


OTHER = {
    "company": "Kelvitor Holding S.A.",
    "date": "17 June 2004",
    "capital": "EUR 31,000.00",
    "managers": (("Nora Kieffer", "secretary"), ("Paul Hansen", "chair")),
    "result": "20,110.42",
}
