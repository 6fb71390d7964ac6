import pytest

from benchmarks.servers import PostgreSQL, Redis, Store


def installed(kind):
    if not kind.path():
        pytest.skip(f"{kind.program} is not installed, so the tests that need it were left out")
    return kind


@pytest.fixture(scope="session")
def s3():
    with installed(Store)() as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment().items():
            patch.setenv(name, value)
        yield server


@pytest.fixture(scope="module")
def postgresql():
    with installed(PostgreSQL)(fsync="off") as server:
        yield server


@pytest.fixture
def server_kinds():
    return [installed(kind) for kind in (PostgreSQL, Redis, Store)]
