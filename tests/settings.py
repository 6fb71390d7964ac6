"""The product's settings on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

_home = os.environ["IDCURATE_HOME"] = tempfile.mkdtemp(prefix="idcurate-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ["IDCURATE_PRADO_URL"] = "unset://"  # no scheme that connects, so no test reaches PRADO
Path(_home, "tmp").mkdir()

from idcurate.settings import *  # noqa: E402, F403

SECRET_KEY = "for tests only"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A file, not memory, so that threads and locking behave as they do in use.
DATABASES["default"]["TEST"] = {"NAME": Path(_home, "test.sqlite3")}  # noqa: F405
