import pytest
from django.db import connection, connections
from django.db.backends.sqlite3.base import DatabaseWrapper

from tests.installation import Installation


def schema_of(database):
    """Without the names and the order, which nothing depends on."""
    found = {}
    with database.cursor() as cursor:
        for table in database.introspection.table_names(cursor):
            columns = database.introspection.get_table_description(cursor, table)
            rules = database.introspection.get_constraints(cursor, table).values()
            found[table] = (
                sorted((column.name, column.type_code, column.null_ok, column.default) for column in columns),
                sorted(repr(sorted(rule.items())) for rule in rules),
            )
        cursor.execute("SELECT app, name FROM django_migrations")
        return found, sorted(cursor.fetchall())


@pytest.mark.skipif(connection.vendor != "sqlite", reason="a new home holds an SQLite database")
def test_a_new_home_has_the_schema_that_the_migrations_make(db, tmp_path):
    Installation(tmp_path).run("ingest", "--languages", "fr")
    new = DatabaseWrapper(connections["default"].settings_dict | {"NAME": tmp_path / "annexa.sqlite3"})
    try:
        assert schema_of(new) == schema_of(connection)
    finally:
        new.close()
