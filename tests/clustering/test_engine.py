from dataclasses import replace

import numpy as np
import pytest

from clustering.boilerplate import boilerplate_in
from clustering.engine import NEW, Phases, find_authors, find_templates
from clustering.features import Features, describe_features, pack_features
from clustering.scores import score
from clustering.settings import ClusteringSettings
from clustering.similarity import Profiles
from ingest.demo.filings import InventedFiling
from ingest.demo.register import Register
from ingest.reading import Filing, PageKind
from tests.clustering.filings import as_scan, filing_of
from tests.samples import make_filing

SETTINGS = ClusteringSettings()


def features_of(filing):
    return Features.unpack(pack_features(filing))


def places(filings, **options):
    features = list(map(features_of, filings))
    templates = find_templates([each.template for each in features], SETTINGS, **options)
    return list(zip(templates.tolist(), find_authors(features, templates, SETTINGS, **options).tolist(), strict=True))


@pytest.fixture(scope="module")
def register():
    """Ten templates, two of them near misses of others, and some scans."""
    register = Register(160, seed=3, templates=10, scans=8)
    return register.entries(), [features_of(InventedFiling(register, index).filing()) for index in range(160)]


def test_templates_and_authors_of_a_register_are_found(register):
    entries, features = register
    templates = find_templates([each.template for each in features], SETTINGS)
    authors = list(zip(templates, find_authors(features, templates, SETTINGS), strict=True))
    assert score([entry.template for entry in entries], templates).overlap >= 0.975
    assert score([entry[:2] for entry in entries], authors).overlap >= 0.95


def test_appended_documents_land_where_a_rebuild_puts_them(register):
    _, features = register
    ids = [each.template for each in features]
    first = find_templates(ids[:100], SETTINGS)
    standing = Profiles.of(ids[:100]).summed(first).cleaned()
    appended = np.r_[first, find_templates(ids[100:], SETTINGS, [standing.profile(n) for n in range(len(standing))])]
    known = np.r_[find_authors(features[:100], first, SETTINGS), [NEW] * 60]
    authors = find_authors(features, appended, SETTINGS, known)
    rebuilt = find_templates(ids, SETTINGS)
    rebuilt_authors = list(zip(rebuilt, find_authors(features, rebuilt, SETTINGS), strict=True))
    assert (authors[:100] == known[:100]).all()
    assert score(rebuilt_authors, list(zip(appended, authors, strict=True))).overlap >= 0.95


def test_a_scan_joins_its_digital_siblings_author():
    assert places([as_scan(filing_of("a", 1)), filing_of("a", 0), filing_of("a", 1)]) == [(0, 0), (0, 1), (0, 0)]


def test_the_worse_two_scans_read_the_less_wording_they_need_to_share():
    def templates(one, other, doubted):
        return [place[0] for place in places([as_scan(filing_of(one), doubted), as_scan(filing_of(other, 1), doubted)])]

    assert templates("ABCDEFGHIJ", "ABCDEklmno", doubted=0) == [0, 1]
    assert templates("ABCDEFGHIJ", "ABCDEklmno", doubted=6) == [0, 0]
    assert templates("ABCDEFGHIJ", "ABijklmnop", doubted=50) == [0, 1]


def test_a_templates_short_form_joins_its_long_one_and_a_near_miss_does_not():
    found = places([filing_of("ABCDEFGHIJKLMNOP"), filing_of("ABCDEFGHIqrstuvw", author=1)])
    assert found == [(0, 0), (1, 0)]
    assert [template for template, _ in places([filing_of("ABCDEFGHIJKLMNOP"), filing_of("ABCDEFG")])] == [0, 0]


def test_filings_without_any_heading_are_told_apart_by_their_wording():
    filings = [replace(filing_of(template, value=n), headings=[]) for n, template in enumerate("azaz")]
    assert [template for template, _ in places(filings)] == [0, 1, 0, 1]


def test_each_phase_can_be_switched_off():
    filings = [filing_of("ABCDEFGHIJKLMNOP"), filing_of("ABCDEFG"), filing_of("ABCDEFG", author=1)]
    assert len({template for template, _ in places(filings)}) == 1
    assert places(filings, phases=Phases(merging=False, subclustering=False)) == [(0, 0), (1, 0), (1, 0)]
    assert places(filings, phases=Phases(merging=False, gathering=False)) == [(0, 0), (1, 0), (2, 0)]


def test_values_case_and_accents_are_no_features():
    one = make_filing("# Généralités\nCréée le 4 avril 1983 pour une durée illimitée.\nCapital 12 500,00")
    other = make_filing("# GENERALITES\nCréée le 1er août 2001 pour une durée illimitée.\nCapital 31")
    wording = [features.template[: features.wording_count].tolist() for features in map(features_of, (one, other))]
    assert wording[0] == wording[1]
    assert "Généralités" in describe_features(one).values()


def test_form_pages_give_no_features():
    filing = make_filing("# Bilan\nActif immobilisé", "Conversion des devises", kinds=[PageKind.FORM, PageKind.ANNEX])
    texts = describe_features(Filing(filing.reading, filing.page_kinds)).values()
    assert "Conversion des devises" in texts
    assert "Actif immobilisé" not in texts


def test_boilerplate_leaves_a_companys_own_values_and_sentences():
    def filing(name, capital, more=""):
        return make_filing(f"# Capital\nThe company {name} has a capital of {capital} euros in all\n{more}")

    own = filing("Alder", 125, "A lawsuit is pending")
    standing = boilerplate_in(own, [filing("Birch", 310), filing("Cedar", 500)])
    assert [own.reading.text(*span) for span in standing] == ["Capital The company", "has a capital of", "euros in all"]
