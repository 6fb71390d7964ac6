import pytest

from idcurate.core.models import Role


@pytest.fixture
def reviewer(client_of):
    return client_of(Role.REVIEWER)


@pytest.fixture(autouse=True)
def no_weights(settings, tmp_path):
    settings.CNN_WEIGHTS = str(tmp_path / "no weights")
