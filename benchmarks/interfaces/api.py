"""The API's operations, in the order of a week's work."""

import uuid
from contextlib import suppress
from pathlib import Path

from benchmarks.interfaces.caller import Caller
from benchmarks.interfaces.heap import Heap
from idcurate.core.parallel import batched

D = "datasets/{name}/"
EVER = {"person": "script", "since": "2000-01-01T00:00Z", "until": "2999-01-01T00:00Z"}
# For the operations that need one.
QUERIES = {
    f"{D}expired/": "days=1",
    f"{D}revert/": "&".join(f"{name}={value}" for name, value in EVER.items()),
    "snapshots/{id}/comparison/": "since=1",
    "snapshots/{id}/changes/": "since=1&kind=added",
    "studies/{id}/keypoints/": None,
}


def operations(call: Caller) -> list[str]:
    paths = call.get("schema/?format=json")["paths"]
    return [f"{m.upper()} {p.removeprefix('/api/v1/')}" for p in paths for m in paths[p]]


def bring_in(call: Caller, heap: Heap) -> None:
    def uploaded(paths: list[Path]) -> str:
        upload = call.ids["uploads"] = call("POST uploads/")["id"]
        for some in batched(paths, 100):
            call(
                "POST uploads/{id}/files/", files=[("file", (p.name, p.read_bytes())) for p in some]
            )
        return str(upload)

    call("POST catalog/imports/", upload=uploaded([*heap.catalog.iterdir()]))
    call("POST catalog/archive/")
    call("POST datasets/", name="heap")
    call(f"POST {D}imports/", upload=uploaded([*heap.files, heap.labels]))
    for path in heap.files[:5]:
        call("POST identify/", files={"file": path.read_bytes()})
        call("POST read_mrz/", files={"file": path.read_bytes()})


def label(call: Caller) -> None:
    for _ in range(5):
        scan = call(f"POST {D}next/", "min_probability=0.9")
        call.ids |= {"scans": scan["id"], "designs": scan["suggested"], "steps": uuid.uuid4()}
        call("PUT scans/{id}/label/", label=scan["suggested"])
        call("PATCH scans/{id}/", note="Seen")
        grid = call(f"POST {D}grid/")
        labels = [{"id": each["id"], "label": each["suggested"]} for each in grid["scans"]]
        call(f"PUT {D}steps/{{step}}/", labels=labels)
        call(f"DELETE {D}steps/{{step}}/")
        call(f"DELETE {D}leases/")
    for path, query, body in [
        ("scans/{id}/gold/", "", {}),
        ("scans/{id}/pair/", "", {"scan": 1}),
        (f"{D}scans/excluded/", "state=open&max_probability=0.5", {}),
    ]:
        call(f"PUT {path}", query, **body)
        call(f"DELETE {path}", query.replace("open", "excluded"))
    reference = call.get("designs/{code}/")["references"][0]["id"]
    call.ids |= {"references": reference, "fields": reference}
    call(f"POST {D}snapshots/", name="first")


def curate(call: Caller) -> None:
    call(f"POST {D}discoveries/")
    call.first(f"{D}discoveries/")
    call(f"POST {D}discoveries/{{id}}/pile/")
    call(f"GET {D}discoveries/{{id}}/picture/")
    call(f"PUT {D}discoveries/{{id}}/design/", label="Named", new=True)
    call(f"POST {D}autolabel/")
    call(f"POST {D}autolabel/sample/")
    call(f"POST {D}audit/")
    call.first(f"{D}findings/?kind=wrong_label")
    call.ids["piles"] = call(f"POST {D}findings/pile/", kind="wrong_label")["pile"]
    call(f"PUT {D}findings/{{id}}/", state="fixed")
    call(f"POST {D}map/")
    call(f"POST {D}map/piles/", scans=call.get(f"{D}map/")["scan"])
    call(f"PUT {D}fields/{{id}}/", drawn=[{"name": "title", "box": [0.2, 0, 0.9, 0.15]}])
    call(f"POST {D}reading/", what="mrz")
    call("PUT scans/{id}/text/", texts=[{"field": "title", "text": "Seen"}])


def train_and_export(call: Caller) -> None:
    call(f"POST {D}jobs/", kind="extract_features")
    call(f"POST {D}models/")
    call.first(f"{D}models/")
    call(f"POST {D}jobs/", kind="suggest")
    call(f"PUT {D}retraining/", after_labels=100_000)
    for path in ("activate/", "download/", "scans/{scan}/"):
        call(f"POST models/{{id}}/{path}")
    call(f"POST {D}studies/", methods=["matcher", "fisher-16"], folds=2)
    call.first(f"{D}studies/")
    call(f"POST {D}apply/", method="matcher")
    call.ids["exports"] = call(f"POST {D}exports/", automatic=True)["export"]
    call.first(f"{D}snapshots/")


def read_everything(call: Caller) -> None:
    for method, path in map(str.split, operations(call)):
        if method == "GET" and (query := QUERIES.get(path, "")) is not None:
            with suppress(KeyError):  # nothing of that kind exists, and the summary says so
                if "private" not in path and "discoveries/{id}" not in path:
                    call(f"GET {path}", query)


def administer(call: Caller) -> None:
    for path in ("reference/", "reference/shared/"):
        call(f"PUT scans/{{id}}/{path}")
    for path in ("reference/shared/", "reference/"):
        call(f"DELETE scans/{{id}}/{path}")
    call.wait_until_idle()
    call.ids["invitations"] = call(f"POST {D}invitations/", role="annotator")["id"]
    call.ids["tags"] = call(f"POST {D}tags/", name="screen")["id"]
    call.ids["tokens"] = call("POST tokens/")["key"]
    call("POST designs/", code="Spare")
    call("PATCH designs/{code}/", title="Renamed")
    call("PUT designs/{code}/merge/", into="Spare")
    call("DELETE designs/{code}/merge/")
    call.wait_until_idle()
    call(f"PATCH {D}", overlap=0.1)
    for path in ("invitations/{id}/", "tags/{id}/", "autolabel/"):
        call(f"DELETE {D}{path}")
    for path in ("tokens/{key}/", "studies/{id}/", "exports/{id}/", "snapshots/{id}/"):
        call(f"DELETE {path}")
    call(f"POST {D}erasures/preview/", text="IMG_0002")
    call(f"POST {D}erasures/", scans=[2])
    call(f"POST {D}revert/", **EVER)
    call("POST datasets/", name="other")
    call(f"POST {D}scans/move/", "file=IMG_001", to="other")
    call(f"DELETE {D}")
