"""The pretrained backbone, exported once for all the tests that need it."""

import shutil
from functools import cache
from unittest import mock

from django.conf import settings
from django.test import override_settings

from classifier.embeddings import prepare_backbone
from idcurate.core import locks
from idcurate.core.progress import Progress


@cache
def exported():
    """Its folder."""
    root, default = settings.HOME / "exported", settings.STORAGES["default"]
    own = {**default, "OPTIONS": {**default["OPTIONS"], "location": root}}
    with (
        override_settings(STORAGES={**settings.STORAGES, "default": own}),
        mock.patch.object(locks, "exclusively"),  # which may need a database
    ):
        return root / prepare_backbone(Progress())


def copy_into(store):
    shutil.copytree(exported().parent, store / exported().parent.name, dirs_exist_ok=True)
