"""Makes an empty database current in one step, in a small part of the time that replaying all migrations takes."""

from django.apps import apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils.module_loading import import_string

# The tables that no model describes, and what makes each.
_BEYOND_MODELS = {"ingest_search": "ingest.search.create_index"}


def create_schema(executor: MigrationExecutor) -> None:
    """All of it, or nothing."""
    applied = executor.recorder.Migration
    models: list[type[Model]] = [*apps.get_models(), applied]
    names = {key for node in executor.loader.graph.nodes.items() for key in (node[0], *node[1].replaces)}
    with connection.schema_editor() as editor:
        for model in models:
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for function in _BEYOND_MODELS.values():
            import_string(function)(apps, editor)
        applied.objects.bulk_create(applied(app=app, name=name) for app, name in sorted(names))


def drop_schema() -> None:
    """On PostgreSQL. Other programs' tables stay."""
    tables = [*connection.introspection.django_table_names(), *_BEYOND_MODELS, "django_migrations"]
    connection.cursor().execute(f"DROP TABLE IF EXISTS {', '.join(map(connection.ops.quote_name, tables))}")
