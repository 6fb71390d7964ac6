import pytest

from benchmarks.prado_site import PradoSite


@pytest.fixture
def site():
    """Eight designs: two of one issuer for each era."""
    with PradoSite() as running:
        yield running


@pytest.fixture
def index_updates(monkeypatch):
    """Records them instead, since describing pictures takes longer than importing them."""
    calls = []
    monkeypatch.setattr("classifier.index.update", calls.append)
    return calls
