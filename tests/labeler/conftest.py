import pytest

from prado.models import Design


@pytest.fixture(autouse=True)
def designs(request):
    if "store" in request.fixturenames:
        request.getfixturevalue("store")
        for code in ("card", "passport", "visa"):
            Design.objects.create(code=code, issuer="QMA" if code == "card" else "QMB")
