from django.db import migrations

from ingest.search import create_index, drop_index


class Migration(migrations.Migration):
    dependencies = [("ingest", "0001_initial")]

    operations = [migrations.RunPython(create_index, drop_index)]
