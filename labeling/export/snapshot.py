"""Reads one consistent state of the database while people keep working."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connections

from annexa.progress import Progress

# Django's own transactions on SQLite are IMMEDIATE, which would hold up every writer for the whole export.
BEGIN = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}


@contextmanager
def snapshot(progress: Progress) -> Iterator[Progress]:
    """Inside, this thread's queries go through a second connection, in one transaction that only reads.

    Report through the progress that it yields, which writes through the first connection.
    """
    usual = connections[DEFAULT_DB_ALIAS]
    if usual.in_atomic_block:
        # Another connection would not see what the caller has written.
        yield progress
        return
    reader = connections.create_connection(DEFAULT_DB_ALIAS)

    def report(done: int, total: int, stage: str = "") -> None:
        connections[DEFAULT_DB_ALIAS] = usual
        try:
            progress(done, total, stage)
        finally:
            connections[DEFAULT_DB_ALIAS] = reader

    try:
        with reader.cursor() as cursor:
            cursor.execute(BEGIN[reader.vendor])
        connections[DEFAULT_DB_ALIAS] = reader
        yield report
    finally:
        connections[DEFAULT_DB_ALIAS] = usual
        reader.close()
