from idcurate.core.models import Event
from labeler.models import Scan
from tests.support import CODES, import_pictures, run_jobs


def test_the_log_says_who_viewed_and_exported_what(catalog, annotator, admin, tmp_path):
    import_pictures(tmp_path, 2, CODES[:2])
    first, second = Scan.objects.order_by("pk")
    for client, scan in [(annotator, first), (annotator, first), (admin, second)]:
        client.get(f"/api/v1/scans/{scan.pk}/image/")
    admin.post("/api/v1/datasets/heap/exports/")
    run_jobs()
    admin.get(admin.get("/api/v1/datasets/heap/exports/").json()["results"][0]["download"])

    def log(query=""):
        entries = admin.get(f"/api/v1/datasets/heap/log/?{query}").json()["results"]
        return [(entry["person"], entry["action"], entry["scan"]) for entry in entries]

    assert log() == [
        ("admin", "download", None),
        ("admin", "export", None),
        ("admin", "view", second.pk),
        ("annotator", "view", first.pk),
    ]
    assert log("person=annotator") == log(f"scan={first.pk}&action=") == log()[-1:]
    assert "jpg" not in str(list(Event.objects.values()))
    assert admin.get("/admin/core/event/").status_code == 403
