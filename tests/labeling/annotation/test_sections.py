from dataclasses import replace

from clustering.models import Cluster, Placement
from labeling.annotation.left_out import left_out_in, left_out_titles, set_left_out
from labeling.annotation.lifecycle import finish_document
from labeling.annotation.sections import left_out_ranges, sections_of
from tests.labeling.annotation.annex import ANNEX, Annex
from tests.samples import make_filing


def test_sections_run_across_pages_and_cover_the_body(annex):
    sections = sections_of(annex.document.filing())
    assert [section.title for section in sections] == ["Form, page 1", "1. General", "2. Risks"]
    assert " ".join(annex.reading.text(each.start, each.end) for each in sections) == annex.reading.text(
        0, annex.reading.body_end
    )


def test_text_without_headings_is_cut_by_page():
    assert [section.title for section in sections_of(make_filing("One", "", "Three"))] == ["Page 1", "Page 3"]
    assert sections_of(make_filing("")) == []
    with_forms = make_filing("One", "Two", "Three", kinds=["form", "form", "annex"])
    assert [section.title for section in sections_of(with_forms)] == ["Forms, pages 1–2", "Page 3"]


def test_leaving_a_section_out_takes_its_subsections():
    filing = make_filing("# Holdings\n# Bonds\nMany\n# Fees\nFew")
    filing = replace(
        filing, headings=[replace(h, depth=depth) for h, depth in zip(filing.headings, (1, 2, 1), strict=True)]
    )
    (found,) = left_out_ranges(filing, {sections_of(filing)[0].key})
    assert filing.reading.text(*found) == "Holdings Bonds Many"


def test_a_section_is_left_out_for_the_cluster_and_stays_unknown(project, annex, manager):
    sibling, stranger = (Annex.add(project, name, *ANNEX) for name in ("b.pdf", "c.pdf"))
    cluster = Cluster.objects.create(project=project)
    for each in (annex, sibling):
        Placement.objects.create(document=each.document, cluster=cluster)
    key = sections_of(annex.document.filing())[2].key
    set_left_out(manager, annex.document, key, True)
    assert left_out_titles(project) == {annex.document.pk: {key}, sibling.document.pk: {key}}
    assert left_out_in(stranger.document) == set()
    finish_document(project, manager, sibling.document)
    assert sibling.unknown("Company")[1] == "2. Risks A claim by Molitor Bau is pending."
    set_left_out(manager, sibling.document, key, False)
    assert left_out_titles(project) == {}
    set_left_out(manager, stranger.document, key, True)
    assert left_out_titles(project) == {stranger.document.pk: {key}}
