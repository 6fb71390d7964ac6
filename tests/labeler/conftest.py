import pytest

from idcurate.core.models import Role
from labeler.models import Scan
from prado.models import Design
from tests.support import import_pictures


@pytest.fixture(autouse=True)
def designs(request):
    if "store" in request.fixturenames:
        request.getfixturevalue("store")
        for code in ("card", "passport", "visa"):
            Design.objects.create(
                code=code, issuer="QMA" if code == "card" else "QMB", category="A"
            )


@pytest.fixture
def scans(dataset, tmp_path):
    import_pictures(tmp_path, 3)
    return list(Scan.objects.order_by("pk").values_list("pk", flat=True))


@pytest.fixture
def second(client_of):
    return client_of(Role.ANNOTATOR, "second")


@pytest.fixture
def reviewer(client_of):
    return client_of(Role.REVIEWER)
