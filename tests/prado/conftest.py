import pytest

from benchmarks.prado_site import PradoSite


@pytest.fixture
def site():
    """Eight designs: two of one issuer for each era."""
    with PradoSite() as running:
        yield running
