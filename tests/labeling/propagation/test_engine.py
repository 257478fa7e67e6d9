"""The hard cases, each taught by a single labelled document unless it needs more."""

from dataclasses import replace

import pytest

from ingest.reading import PageKind
from labeling import ranges
from tests.labeling.propagation.marked_up import OTHER, TYPES, annex, find, labelled, propagated, values
from tests.samples import find as locate

SOURCE = labelled(annex(), 1)
FOUR = (("Nora Kieffer", "secretary"), ("Paul Hansen", "chair"), ("Ines Braun", "member"), ("Tom Weis", "member"))
ROWS = ("Share premium | 70.00 | 70.00", "Legal reserve | 5.00 | 4.00", "Other reserves | 3,900.10 | 2,000.00")
SLIPS = {"incorporated": "incorporatcd", "amounts": "amounls", "unlimited": "unlimiled"}


def other(**changes):
    return annex(**OTHER | changes)


def with_slips(text):
    for word, slip in SLIPS.items():
        text = text.replace(word, slip)
    return text


HARD_CASES = {
    "other values": other(),
    "a longer name": other(company="Alcor Northern Property Partners S.A."),
    "a shorter name": other(company="Ulber S.A."),
    "a value wrapped across lines": other(company="Wilzenfer Rosver Holdings S.A.", date="28 September 2011"),
    "a value across pages": other(
        date="17 June\n---\n^ [COMPANY Kelvitor Holding S.A.]\n^ Notes to the annual accounts\n2004"
    ),
    "a missing section": other(order="general result board"),
    "sections in another order": other(order="board general result capital"),
    "a longer list": other(managers=FOUR),
    "a shorter list": other(managers=FOUR[:1]),
    "a hyphenated name": other(managers=(("Jean-Marc Kieffer", "chair"), FOUR[1])),
    "more table rows": other(rows=ROWS),
    "fewer table rows": other(rows=()),
    "a negative amount": other(result="-1,204.50"),
    "slips of OCR": with_slips(other()),
}


@pytest.mark.parametrize("text", HARD_CASES.values(), ids=HARD_CASES)
def test_one_source_labels_a_sibling_with_its_own_values(text):
    target = labelled(text, 2)
    (findings,) = find([SOURCE], target)
    assert values(target, propagated(findings)) == values(target, target.labels)


def test_an_absent_slot_is_left_empty():
    text = (
        other()
        .replace(" on [DATE 17 June 2004]", "")
        .replace("Result for the year | [RESULT 20,110.42]", "Grants | 4.50")
    )
    target = labelled(text, 2)
    (findings,) = find([SOURCE], target)
    assert values(target, propagated(findings)) == values(target, target.labels)


def test_a_familiar_value_that_runs_on_is_not_cut_short():
    target = labelled(other(managers=(("Nora Kieffer", "chair of the board"), FOUR[1])), 2)
    (findings,) = find([SOURCE], target)
    assert set(values(target, propagated(findings))) <= set(values(target, target.labels))
    assert values(target, propagated(findings)).count(("ROLE", "chair")) == 1


@pytest.mark.parametrize(
    "head", ["20{}", "31/12/20{}", "31.12.20{}", "20{}-12-31", "31/12/{}", "31.12.{}", "31 December 20{}", "FY20{}"]
)
def test_a_column_of_another_year_is_not_taken_for_the_labelled_one(head):
    def under(text, *years):
        return text.replace("2021 | 2020", " | ".join(map(head.format, years)))

    source = labelled(under(annex(), 21, 20), 1)
    target, in_order = labelled(under(other(), 20, 21), 2), labelled(under(other(), 22, 21), 3)
    findings, usual = find([source], target, in_order)
    assert ("RESULT", "20,110.42") in values(in_order, propagated(usual))
    assert ("RESULT", "20,110.42") not in values(target, propagated(findings))
    assert not ranges.overlaps(findings.known[0], *locate(target.filing.reading, "9,089.81"))


def test_a_shared_section_carries_labels_to_another_cluster():
    report = "# 1. Report\nMarkets rose by 4.5 percent in the year to 30 June 2021, led by Asian shares.\n" * 5
    target = labelled(report + other(order="capital").split("accounts\n")[1], 2, cluster=2)
    (findings,) = find([SOURCE], target)
    assert values(target, propagated(findings)) == [("CAPITAL", "EUR 31,000.00")]


def test_each_label_names_the_one_that_it_follows():
    target = labelled(other(), 2)
    (findings,) = find([SOURCE], target)
    followed = {TYPES[guess.type_id]: guess.origin for guess in propagated(findings)}
    assert followed["DATE"] == (1, *locate(SOURCE.filing.reading, "4 April 1983"))
    assert followed["RESULT"] == (1, *locate(SOURCE.filing.reading, "654.83"))


def test_of_two_like_sources_the_nearer_is_named():
    sources = [labelled(annex(order="general"), 1), labelled(annex(company="Galix S.A."), 3)]
    (findings,) = find(sources, labelled(other(), 2))
    assert {guess.origin.document_id for guess in propagated(findings)} == {3}


def test_new_wording_is_unknown_and_checked_wording_is_known():
    novel = "A supplier has sued Torkel Services S.A. for EUR 80,000.00 over a contract of 3 May 2019."
    target = labelled(other(extra=novel), 2)
    (findings,) = find([SOURCE], target)
    reading = target.filing.reading
    for known in map(findings.known.get, range(len(TYPES))):
        assert not ranges.overlaps(known, *locate(reading, novel))
        assert ranges.covers(known, *locate(reading, "the law of 10 August 1915 on commercial companies"))
    assert [reading.text(lead.start, lead.end) for lead in findings.leads] == [novel]


@pytest.mark.parametrize("value", ["an unknown day", "?"])
def test_a_slot_that_could_not_be_filled_is_unknown(value):
    target = labelled(other().replace("[DATE 17 June 2004]", value), 2)
    (findings,) = find([SOURCE], target)
    assert "DATE" not in dict(values(target, propagated(findings)))
    assert not ranges.overlaps(findings.known[TYPES.index("DATE")], *locate(target.filing.reading, value))


def test_text_is_known_only_for_the_types_that_it_was_checked_for():
    late = TYPES.index("NUMBER")
    source = replace(SOURCE, checked={kind: tokens for kind, tokens in SOURCE.checked.items() if kind != late})
    target = labelled(other(), 2)
    (findings,) = find([source], target)
    law = locate(target.filing.reading, "the law of 10 August 1915")
    assert ranges.covers(findings.known[0], *law)
    assert late not in findings.known


def test_a_few_words_that_were_not_checked_for_a_type_are_not_taken_for_slips():
    late, skipped = TYPES.index("NUMBER"), locate(SOURCE.filing.reading, "10 August 1915")
    source = replace(SOURCE, checked=SOURCE.checked | {late: ranges.subtract(SOURCE.checked[late], [skipped])})
    target = labelled(other(), 2)
    (findings,) = find([source], target)
    number = locate(target.filing.reading, "1915")
    assert ranges.covers(findings.known[0], *number)
    assert not ranges.overlaps(findings.known[late], *number)
    assert ranges.covers(findings.known[late], *locate(target.filing.reading, "They received no fees"))


def test_a_passage_may_hold_an_entity():
    risk = "# 5. Going concern\nWe note that [RISK the loan from [COMPANY {}] falls due soon]. It is calm."
    source, target = (
        labelled(annex(extra=risk.format("Olfer Bank")), 1),
        labelled(other(extra=risk.format("Galna Credit")), 2),
    )
    (findings,) = find([source], target)
    assert values(target, propagated(findings)) == values(target, target.labels)


def test_form_pages_and_left_out_sections_stay_unknown_and_unlabelled():
    target = labelled(other() + "---" + other(), 2, kinds=[PageKind.FORM, PageKind.ANNEX])
    first = target.filing.reading.page_ranges(2)[0].start
    target = replace(target, left_out=[(first, first + 20)])
    (findings,) = find([SOURCE], target)
    assert {"CAPITAL", "PERSON"} <= {TYPES[guess.type_id] for guess in propagated(findings)}
    assert min(guess.start for guess in findings.guesses) >= first + 20
    assert not any(ranges.overlaps(known, 0, first + 20) for known in findings.known.values())


def test_a_correction_in_an_unfinished_document_teaches_a_new_slot():
    line = "It is registered under number [NUMBER B{}] with the trade register."
    corrected = labelled(annex(company="Galix S.A.", extra=line.format(140223)), 3)
    corrected = replace(corrected, labels=corrected.labels[-2:-1], checked={})
    target = labelled(other(extra=line.format(98121)), 2)
    (findings,) = find([SOURCE, corrected], target)
    assert values(target, propagated(findings)) == values(target, target.labels)


def test_labels_in_an_unfinished_document_teach_their_own_slot_and_no_more():
    text = other(extra="Payments to Galna Services and Torkel Partners rose. Other Assets fell on 3 May 2019.")
    target = labelled(text, 2)
    names = [mark for mark in SOURCE.labels if TYPES[mark.type_id] in ("COMPANY", "DATE")]
    (findings,) = find([replace(SOURCE, labels=names, checked={})], target)
    assert {text for _, text in values(target, findings.guesses)} == {"Kelvitor Holding S.A.", "17 June 2004"}


def test_rejections_in_unfinished_documents_outvote_a_source():
    siblings = [labelled(annex(capital=f"EUR {n},000.00"), n) for n in (3, 4)]
    capital = TYPES.index("CAPITAL")
    rejecting = [
        replace(case, labels=(), checked={}, rejections=[mark for mark in case.labels if mark.type_id == capital])
        for case in siblings
    ]
    target = labelled(other(), 2)
    (findings,) = find([SOURCE, *rejecting], target)
    assert values(target, propagated(findings)) == [v for v in values(target, target.labels) if v[0] != "CAPITAL"]


def test_a_source_without_labels_only_accounts_for_text():
    target = labelled(other(), 2)
    (findings,) = find([replace(SOURCE, labels=())], target)
    assert findings.guesses == []
    assert ranges.covers(findings.known[0], *locate(target.filing.reading, "They received no fees"))


def test_documents_without_an_annex_give_and_get_nothing():
    form = labelled(annex(), 3, kinds=[PageKind.FORM])
    empty = labelled("", 4)
    for sources, target in (([SOURCE], form), ([SOURCE], empty), ([form, empty], SOURCE)):
        (findings,) = find(sources, target)
        assert (findings.guesses, findings.leads, any(findings.known.values())) == ([], [], False)
