import base64
import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db import OperationalError
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families
from standardwebhooks import Webhook, WebhookVerificationError

from idcurate.core import hosts, jobs
from idcurate.core.errors import OutageError, UsageError
from idcurate.core.models import Job
from idcurate.core.operating import health, webhooks
from labeler import datasets

SECRET = f"whsec_{base64.b64encode(bytes(range(32))).decode()}"


@pytest.fixture
def operator(client_of):
    return client_of(None, "operator", is_superuser=True, is_staff=True)


def raising(error):
    def fail(*arguments):
        raise error

    return fail


@pytest.mark.parametrize(("down", "status"), [("", 200), ("broker", 200), ("store", 503)])
def test_probes_need_no_login_host_or_tls(store, client, settings, monkeypatch, down, status):
    settings.SECURE_SSL_REDIRECT = True
    if down:
        monkeypatch.setitem(health.CHECKS, down, raising(OutageError("at 10.1.2.3")))
    assert client.get("/healthz", headers={"Host": "pod"}).json() == {"alive": True}
    answer = client.get("/readyz", headers={"Host": "pod"})
    works = {name: name != down for name in ("database", "store", "broker")}
    assert (answer.status_code, answer.json()) == (status, {"ready": status == 200, **works})


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (OperationalError(), 503),
        (OutageError(), 503),
        (OSError(28, "full"), 503),
        (KeyError(), 500),
    ],
)
def test_an_outage_is_told_from_a_fault(annotator, monkeypatch, error, status):
    monkeypatch.setattr(datasets, "counts", raising(error))
    annotator.raise_request_exception = False
    assert annotator.get("/api/v1/datasets/heap/").status_code == status


def test_metrics_count_jobs_hosts_and_requests_without_names(operator):
    Job.objects.create(kind="train")
    Job.objects.update(created=timezone.now() - timedelta(minutes=2))
    hosts.sign_in(["main"])
    operator.get("/api/v1/datasets/heap/scans/?file=Quillfeather")
    text = operator.get("/metrics").content.decode()
    samples = {
        (each.name, *each.labels.values()): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }
    assert samples["idcurate_jobs", "training", "queued"] == 1
    assert samples["idcurate_wait_seconds", "training"] >= 120
    assert (samples["idcurate_hosts", "main"], samples["idcurate_hosts", "training"]) == (1, 0)
    assert samples["idcurate_request_seconds_count", "GET", "api:scans", "200"] >= 1
    assert "Quillfeather" not in text and "heap" not in text


def test_an_operator_lists_and_retries_what_failed(operator, admin):
    failed = Job.objects.create(
        kind="refresh", state="failed", error="Full.", started_by=admin.user
    )
    Job.objects.create(kind="refresh", state="done")
    assert len(operator.get("/api/v1/jobs/").json()["results"]) == 2
    for listed in (operator.get("/api/v1/jobs/?state=failed"), admin.get("/api/v1/jobs/")):
        assert [job["id"] for job in listed.json()["results"]] == [failed.pk]
    assert b"no host takes its jobs" in operator.get("/admin/core/job/").content

    retry = {"action": "retry", "_selected_action": failed.pk}
    admin.post("/admin/core/job/", retry)
    assert Job.objects.get(pk=failed.pk).state == "failed"
    operator.post("/admin/core/job/", retry)
    assert operator.post(f"/api/v1/jobs/{failed.pk}/retry/").status_code == 409
    operator.post(f"/api/v1/jobs/{failed.pk}/cancel/")
    again = operator.post(f"/api/v1/jobs/{failed.pk}/retry/").json()
    assert (again["state"], again["error"], again["finished"]) == ("queued", "", None)


@pytest.fixture
def receiver(settings):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.heard.append(
                (self.rfile.read(int(self.headers["Content-Length"])), self.headers)
            )
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.status = [], 204
        settings.WEBHOOK_URL = f"http://127.0.0.1:{server.server_port}/hook"
        settings.WEBHOOK_SECRET = SECRET
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_jobs_end_is_signed_and_sent_until_it_is_accepted(store, receiver):
    jobs.execute(jobs.start("update_index", "Build the index").pk)
    receiver.status, announcer = 500, webhooks.Announcer()
    announcer.announce()
    announcer.announce()  # too soon
    receiver.status = 204
    for _ in range(2):
        webhooks.Announcer().announce()  # as after a restart
    (_, refused), (body, headers) = receiver.heard
    assert refused["webhook-id"] == headers["webhook-id"]
    event = Webhook(SECRET).verify(body, dict(headers))
    assert (event["type"], event["data"]["result"]) == ("job.done", {"references": 0})
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(json.dumps({**event, "type": "job.failed"}), dict(headers))


@pytest.mark.parametrize("secret", ["", "hunter2", "c2hvcnQ="])
def test_a_webhook_needs_a_real_secret(settings, secret):
    settings.WEBHOOK_URL, settings.WEBHOOK_SECRET = "https://localhost/hook", secret
    with pytest.raises(UsageError, match="openssl rand"):
        webhooks.require_usable_settings()
