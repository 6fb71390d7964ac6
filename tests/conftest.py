import django.conf
import hypothesis
import pytest
from rest_framework.test import APIClient

from benchmarks.product import Product
from classifier.demo_files import write_catalog
from idcurate.core import parallel
from idcurate.core.models import Role, User
from labeler.models import Dataset
from tests.support import DESIGNS, command

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="fail if a test was left out")
    parser.addoption(
        "--second-try", action="store_true", help="with --lf: if only a browser failed"
    )


def pytest_sessionstart(session):
    """A page's timing depends on what else keeps the machine busy. Nothing else is tried again."""
    if session.config.getoption("--second-try"):
        failed = session.config.cache.get("cache/lastfailed", {})
        if not failed or not all(name.startswith("tests/browser/") for name in failed):
            pytest.exit("Only browser tests get a second try.", pytest.ExitCode.TESTS_FAILED)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    if django.conf.settings.POSTGRESQL:  # what has no database need not run twice
        items[:] = [
            each
            for each in items
            if ({"db", "server"} & {*each.fixturenames} or each.get_closest_marker("django_db"))
            and not each.get_closest_marker("sqlite")
        ]
    # The slow first, so that no worker is left to finish them alone.
    items.sort(key=lambda each: not each.get_closest_marker("slow"))


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and session.config.getoption("--forbid-skips"):
        print(f"\n{len(skipped)} skipped, which --forbid-skips does not allow")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def in_the_foreground(monkeypatch):
    """A worker ends with its job, so nothing in the product sets this back."""
    monkeypatch.setattr(parallel, "_in_background", False)


@pytest.fixture(autouse=True)
def forking_once(request):
    """Children have no database, so the run on PostgreSQL would only repeat them."""
    if django.conf.settings.POSTGRESQL:
        request.getfixturevalue("without_forks")


@pytest.fixture
def without_forks(monkeypatch):
    def in_this_process(work, items, *_):
        yield from map(work, items)

    monkeypatch.setattr(parallel, "_pooled", in_this_process)


@pytest.fixture
def store(db, settings, tmp_path_factory):
    """A database and an empty folder of stored files."""
    folder = tmp_path_factory.mktemp("files")
    default = settings.STORAGES["default"]
    own = {**default, "OPTIONS": {**default["OPTIONS"], "location": folder}}
    settings.STORAGES = {**settings.STORAGES, "default": own}
    settings.LEDGER = folder.with_suffix(".jsonl")
    return folder


@pytest.fixture(scope="session")
def catalog_folder(tmp_path_factory):
    return write_catalog(tmp_path_factory.mktemp("references") / "catalog", DESIGNS)


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    """Migrating takes seconds, so each product of its own starts from a copy of this."""
    home = tmp_path_factory.mktemp("empty")
    Product(home).manage("migrate")
    return home


@pytest.fixture
def catalog(store, catalog_folder):
    command("import_catalog", catalog_folder)


@pytest.fixture
def dataset(store):
    return Dataset.objects.create(name="heap")


@pytest.fixture
def client_of(dataset):
    """Makes a logged-in client with this role in the dataset; with None, an outsider's."""

    def make(role, name=None, **flags):
        user = User.objects.create_user(name or str(role), **flags)
        if role:
            dataset.memberships.create(user=user, role=role)
        client = APIClient()
        client.force_login(user)
        client.user = user
        return client

    return make


@pytest.fixture
def annotator(client_of):
    return client_of(Role.ANNOTATOR)


@pytest.fixture
def admin(client_of):
    return client_of(Role.ADMIN, is_staff=True)
