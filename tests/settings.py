"""The real settings, in a home of their own."""

import atexit
import os
import shutil
import tempfile

os.environ["ANNEXA_HOME"] = tempfile.mkdtemp(prefix="annexa-tests-")
atexit.register(shutil.rmtree, os.environ["ANNEXA_HOME"], ignore_errors=True)

from annexa.settings import *  # noqa: F403
from annexa.settings import DATABASES, HOME

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that the browser tests' server and worker threads lock as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
