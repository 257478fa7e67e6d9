import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingest.packing import pack_filing
from ingest.readers.filing import read_filing
from ingest.removal import empty_project
from ingest.search import text_holds
from ingest.search_terms import first_hit, parse_query, searchable_text
from ingest.store import store_revision
from tests.ingest.readers.printing import Printer
from tests.samples import add_document, make_filing


@pytest.fixture
def names_with(project):
    add_document(project, "fr", "La Société anonyme a des immobilisations de 12.000,00 €.\n^ RCS B 155908, cœur")
    add_document(project, "de", "Die anonyme Straße der société in Köln")
    return lambda query: sorted(project.documents.filter(text_holds(query)).values_list("name", flat=True))


@pytest.mark.parametrize(
    "query, names",
    [
        ("SOCIETE anonyme", ["de", "fr"]),
        ('"société anonyme"', ["fr"]),
        ("strasse koln", ["de"]),
        ("immobil", []),
        ("immobil*", ["fr"]),
        ('"des immo"*', ["fr"]),
        ("B155908 coeur", ["fr"]),
        ("12.000,00", ["fr"]),
        ("société OR absent", []),
        ("*", []),
    ],
)
def test_queries(names_with, query, names):
    assert names_with(query) == names


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("\"'*:()-&|!^\\% \0éa1NEAR²", max_size=12))
def test_a_query_is_only_ever_text(names_with, query):
    assert names_with(f"köln {query}") in ([], ["de"])


def test_a_phrase_is_found_at_the_end_of_a_long_filing(project):
    add_document(project, "long", make_filing(*["mot de suite " * 500] * 12, "de mot"))
    assert project.documents.filter(text_holds('"de mot"')).exists()


@pytest.mark.parametrize(
    "query, text",
    [("la", "La"), ('la "b 155908"', "B155908"), ("155908", "B155908"), ("soc*", "société"), ("l'annee", "l'année")],
)
def test_a_hit_is_the_tokens_that_fit(query, text):
    reading = make_filing("« La société (B155908), pour l'année").reading
    assert reading.text(*first_hit(reading, parse_query(query))) == text


@pytest.mark.parametrize(
    "printed, terms",
    [
        (["les immobi-", "lisations"], "les immobilisations"),
        (["EXERCICE: CET EXER-", "CICE"], "exercice cet exercice"),
        (["à Esch-", "sur-Alzette"], "a esch sur alzette"),
        (["les non-", "résidents"], "les non residents"),
    ],
)
def test_a_word_broken_at_a_line_end_is_found_as_it_is_spelt(tmp_path, printed, terms):
    assert searchable_text(read_filing(Printer().write(50, 300, *printed).to(tmp_path)).reading) == terms


def test_the_index_follows_new_readings_and_forgets_a_project(project, names_with):
    store_revision(project.documents.get(name="de"), pack_filing(make_filing("Bonn")))
    assert (names_with("köln"), names_with("bonn")) == ([], ["de"])
    empty_project(project)
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        condition = "ingest_search MATCH 'koln OR bonn'" if sqlite else "terms @@ 'koln | bonn'::tsquery"
        cursor.execute(f"SELECT rowid FROM ingest_search WHERE {condition}")
        assert cursor.fetchall() == []
