"""Reads and writes tens of thousands of rows at once. Model instances would cost ten times as much."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.db import connection, models

Id = TypeVar("Id", int, str)
# Well under both databases' limits on a query's parameters.
_IDS_A_QUERY = 5000


def in_batches(ids: Iterable[Id], size: int = _IDS_A_QUERY) -> Iterator[list[Id]]:
    ordered = sorted(ids)
    return (ordered[start : start + size] for start in range(0, len(ordered), size))


def _quoted(model: type[models.Model], fields: Sequence[str]) -> tuple[str, list[str]]:
    columns = {field.name: str(field.column) for field in model._meta.concrete_fields}
    quote = connection.ops.quote_name
    return quote(model._meta.db_table), [quote(columns[name]) for name in fields]


def _execute(statement: str, rows: Iterable[Sequence[Any]]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(statement, list(rows))


def insert_rows(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]], key: int = 0) -> None:
    """With `key`, a row replaces the one that has the same values in that many first fields."""
    table, columns = _quoted(model, fields)
    statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    if key:
        changes = ", ".join(f"{column} = EXCLUDED.{column}" for column in columns[key:])
        statement += f" ON CONFLICT ({', '.join(columns[:key])}) DO UPDATE SET {changes}"
    _execute(statement, rows)


def update_rows(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The last field finds the row."""
    table, (*columns, key) = _quoted(model, fields)
    _execute(f"UPDATE {table} SET {', '.join(f'{column} = %s' for column in columns)} WHERE {key} = %s", rows)
