"""Reads one consistent state of the database while people keep working."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

# Django's own transactions on SQLite are IMMEDIATE, which would hold up every writer for the whole export.
BEGIN = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}


@contextmanager
def snapshot() -> Iterator[None]:
    """Nothing may be written inside. A job's progress is written by another thread, on its own connection."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
    try:
        yield
    finally:
        with connection.cursor() as cursor:
            cursor.execute("ROLLBACK")
