import uuid

from labeler import suggestions
from labeler.models import Scan
from prado.models import Design

HEAP = "/api/v1/datasets/heap/"
NEXT = f"{HEAP}next/"


def put(client, scan, **body):
    return client.put(f"/api/v1/scans/{scan}/label/", body, format="json")


def patch(client, scan, **body):
    return client.patch(f"/api/v1/scans/{scan}/", body, format="json")


def step(client, labels, url=None, **more):
    """Labels by scan id, as one key press. Returns its URL and the answer."""
    url = url or f"{HEAP}steps/{uuid.uuid4()}/"
    body = {
        "labels": [{"id": scan, "label": label, "version": 0} for scan, label in labels.items()]
    }
    return url, client.put(url, {**body, **more}, format="json").json()


def listed(client, query=""):
    return [scan["id"] for scan in client.get(f"{HEAP}scans/?{query}").json()["results"]]


def outcomes():
    return [str(scan.label or scan.state) for scan in Scan.objects.order_by("pk")]


def suggest(scan, probability, **code_by_method):
    def answer(code):
        design = Design.objects.get(code=code).pk
        guess = {"design": design, "side": "", "reference": None, "probability": probability}
        return "v", {"candidates": [guess], "known": True, "twins": False, "quad": None}

    answers = {method: answer(code) for method, code in code_by_method.items()}
    suggestions.save(Scan.objects.get(pk=scan), answers, next(iter(answers)))
