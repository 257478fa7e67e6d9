"""The full-text index: FTS5 on SQLite, a tsvector on PostgreSQL.

Entries are keyed by reading. Readings never change and their ids are never reused, so a stale entry finds nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from ingest.models import StoredReading
from ingest.search_terms import Phrase, parse_query, searchable_text

# PostgreSQL refuses a tsvector of over a megabyte.
_MOST_DISTINCT_BYTES = 900_000


def create_index(apps: Any, schema_editor: Any) -> None:
    """For the migration."""
    if schema_editor.connection.vendor == "sqlite":
        schema_editor.execute(
            "CREATE VIRTUAL TABLE ingest_search USING fts5(text, content='', columnsize=0, tokenize='ascii')"
        )
    else:
        # A tsvector forgets positions beyond the 16,383rd word, so phrases are confirmed in the text.
        schema_editor.execute("CREATE TABLE ingest_search (rowid bigint PRIMARY KEY, terms tsvector, text text)")
        schema_editor.execute("CREATE INDEX ingest_search_terms ON ingest_search USING gin (terms)")


def drop_index(apps: Any, schema_editor: Any) -> None:
    schema_editor.execute("DROP TABLE ingest_search")


def add_to_index(entries: Sequence[tuple[int, str]]) -> None:
    """Each entry is a reading's id and its searchable text."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany("INSERT INTO ingest_search (rowid, text) VALUES (%s, %s)", entries)
        else:
            cursor.executemany(
                "INSERT INTO ingest_search VALUES (%s, array_to_tsvector(string_to_array(%s, ' ')), %s)",
                [(reading_id, _distinct_terms(text), f" {text} ") for reading_id, text in entries],
            )


def _distinct_terms(text: str) -> str:
    words_first = " ".join(sorted(set(text.split()), key=str.isdigit))
    return words_first.encode()[:_MOST_DISTINCT_BYTES].decode(errors="ignore").strip()


def index_entries(reading_ids: Iterable[int | None]) -> dict[int, str]:
    """What it takes to remove the readings: SQLite's index keeps no text, and has to be told its terms."""
    if connection.vendor != "sqlite":
        return {}
    readings = StoredReading.objects.filter(pk__in=list(filter(None, reading_ids)))
    return {stored.pk: searchable_text(stored.filing().reading) for stored in readings}


def remove_from_index(reading_ids: Sequence[int], entries: Mapping[int, str]) -> None:
    """`entries` are worked out before the transaction, so they lack any reading that has been made since."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            entries = {**entries, **index_entries(pk for pk in reading_ids if pk not in entries)}
            cursor.executemany(
                "INSERT INTO ingest_search (ingest_search, rowid, text) VALUES ('delete', %s, %s)",
                [(pk, entries[pk]) for pk in reading_ids],
            )
        else:
            cursor.execute("DELETE FROM ingest_search WHERE rowid = ANY(%s)", [list(reading_ids)])


def text_holds(query: str) -> Q:
    """The documents whose text holds all that the query asks for, whatever the case and the accents."""
    phrases = parse_query(query)
    if not phrases:
        return Q(pk__in=[])
    condition, values = _fts5_condition(phrases) if connection.vendor == "sqlite" else _tsquery_condition(phrases)
    return Q(reading__in=RawSQL(f"SELECT rowid FROM ingest_search WHERE {condition}", values))


def _fts5_condition(phrases: Sequence[Phrase]) -> tuple[str, list[str]]:
    parts = [f'"{" ".join(terms)}"{"*" if open_ended else ""}' for terms, open_ended in phrases]
    return "ingest_search MATCH %s", [" ".join(parts)]


def _tsquery_condition(phrases: Sequence[Phrase]) -> tuple[str, list[str]]:
    parts = [" & ".join(f"'{term}'" for term in terms) + (":*" if open_ended else "") for terms, open_ended in phrases]
    in_order = [phrase.between_spaces for phrase in phrases if len(phrase.terms) > 1]
    # The subquery hides how common the terms are. The planner would scan the table for them, at ten times the cost.
    condition = "terms @@ (SELECT %s::tsquery)" + " AND strpos(text, %s) > 0" * len(in_order)
    return condition, [" & ".join(parts), *in_order]
