"""Brings the database up to this version."""

import fcntl
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annexa.errors import Refusal
from annexa.first_schema import create_schema
from annexa.snapshots import dump_database

# Any number that no other program on the database uses as an advisory lock.
_POSTGRESQL_LOCK = 0x616E6E657861


def prepare_database() -> None:
    if _is_current(MigrationExecutor(connection)):
        return
    with _one_process_at_a_time():
        executor = MigrationExecutor(connection)
        if _is_current(executor):
            return
        if not connection.introspection.table_names():
            create_schema(executor)
            return
        if connection.vendor == "sqlite":
            copy = settings.HOME / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            dump_database(copy)
            print(f"Upgrading the database. A copy of it as it was is at {copy}", file=sys.stderr)
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _is_current(executor: MigrationExecutor) -> bool:
    loader = executor.loader
    if any(app in loader.migrated_apps and (app, name) not in loader.graph for app, name in loader.applied_migrations):
        raise Refusal("A newer Annexa has used this database. Upgrade Annexa, or restore a backup.")
    return not executor.migration_plan(loader.graph.leaf_nodes())


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_POSTGRESQL_LOCK])
        try:
            yield
        finally:
            connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [_POSTGRESQL_LOCK])
    else:
        with (settings.HOME / "upgrade.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
