import gc
import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annexa.settings")
application = get_wsgi_application()
# Import every view now, so that nobody's first page waits for it.
get_resolver().check()
import_module("ingest.page_images")
# Otherwise some unlucky request waits while the collector walks all those modules.
gc.freeze()
