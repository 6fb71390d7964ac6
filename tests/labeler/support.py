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


def step(client, labels, url=None, version=0, **more):
    """Labels by scan id, as one key press. Returns its URL and the answer."""
    url = url or f"{HEAP}steps/{uuid.uuid4()}/"
    body = {
        "labels": [
            {"id": scan, "label": label, "version": version} for scan, label in labels.items()
        ]
    }
    return url, client.put(url, {**body, **more}, format="json").json()


def listed(client, query=""):
    return [scan["id"] for scan in client.get(f"{HEAP}scans/?{query}").json()["results"]]


def drain(client, query=""):
    found = []
    while (answer := client.post(f"{NEXT}?{query}&after={found[-1] if found else 0}")).data:
        found.append(answer.json()["id"])
    return found


def screenful(client, query=""):
    answer = client.post(f"{HEAP}grid/?{query}")
    return answer.data and (
        answer.json()["design"]["code"],
        [s["id"] for s in answer.json()["scans"]],
    )


def outcomes():
    return [str(scan.label or scan.state) for scan in Scan.objects.order_by("pk")]


def suggest(scan, probability, **code_by_method):
    def answer(code):
        design = Design.objects.get(code=code).pk
        guess = {"design": design, "side": "", "reference": None, "probability": probability}
        return "v", {"candidates": [guess], "known": True, "twins": False, "quad": None}

    answers = {method: answer(code) for method, code in code_by_method.items()}
    suggestions.save(Scan.objects.get(pk=scan), answers, next(iter(answers)))
