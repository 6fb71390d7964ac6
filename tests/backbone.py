"""The pretrained backbone, exported once for all workers and both databases.

It lies in pytest's cache, which `make test` clears first.
"""

import fcntl
import shutil
from functools import cache
from pathlib import Path
from unittest import mock

from django.conf import settings
from django.test import override_settings

from classifier.embeddings import prepare_backbone
from idcurate.core import locks
from idcurate.core.progress import Progress

ROOT = Path(__file__).parents[1] / ".pytest_cache/d/backbone"


@cache
def exported():
    """Its folder."""
    default = settings.STORAGES["default"]
    own = {**default, "OPTIONS": {**default["OPTIONS"], "location": ROOT}}
    ROOT.mkdir(parents=True, exist_ok=True)
    with (
        (ROOT / "lock").open("w") as lock,
        override_settings(STORAGES={**settings.STORAGES, "default": own}),
        mock.patch.object(locks, "exclusively"),  # which may need a database
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        return ROOT / prepare_backbone(Progress())


def copy_into(store):
    shutil.copytree(exported().parent, store / exported().parent.name, dirs_exist_ok=True)
