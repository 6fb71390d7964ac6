"""The product's settings on a throwaway data folder and, with TEST_ON=postgresql, server."""

import os
import shutil
import tempfile
from atexit import register
from pathlib import Path

for _name in [*os.environ]:  # whatever installation this shell is set up for stays out of reach
    is_ours = _name.startswith(("IDCURATE_", "AWS_")) and not _name.endswith("_WEIGHTS")
    if is_ours or _name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[_name]
_home = os.environ["IDCURATE_HOME"] = tempfile.mkdtemp(prefix="idcurate-tests-")
register(shutil.rmtree, _home, ignore_errors=True)
os.environ["IDCURATE_PRADO_URL"] = "unset://"  # no scheme that connects, so no test reaches PRADO
os.environ |= {"AWS_ENDPOINT_URL": "unset", "AWS_EC2_METADATA_DISABLED": "true"}
Path(_home, "tmp").mkdir()

POSTGRESQL = None
if os.environ.get("TEST_ON") == "postgresql":
    from benchmarks.servers import PostgreSQL

    POSTGRESQL = PostgreSQL(fsync="off")
    register(POSTGRESQL.__exit__)
    POSTGRESQL.start()
    os.environ["DATABASE_URL"] = POSTGRESQL.url()

from idcurate.settings import *  # noqa: E402, F403

SECRET_KEY = "for tests only"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if not os.environ.pop("DATABASE_URL", None):
    # A file, not memory, so that threads and locking behave as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": Path(_home, "test.sqlite3")}  # noqa: F405
