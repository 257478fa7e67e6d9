from django.db import migrations

from ingest.search import create_index, drop_index


class Migration(migrations.Migration):
    dependencies = [("ingest", "0004_storedreading_features_and_more")]

    operations = [migrations.RunPython(create_index, drop_index)]
