import base64
import hashlib
import json
import os
import subprocess
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from axes.models import AccessAttempt
from django.utils import timezone
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey
from rest_framework.test import APIClient

from benchmarks.product import MANAGE
from idcurate.core.models import Role, User
from labeler import team

KEY, OTHER_KEY = (RSAKey.generate_key(parameters={"kid": "1"}) for _ in range(2))


class Provider(BaseHTTPRequestHandler):
    """Answers for whatever `server.asked` and `server.claims` say."""

    def do_GET(self):
        issuer = self.server.issuer
        places = {"authorization_endpoint": "login", "token_endpoint": "token", "jwks_uri": "keys"}
        about = {"issuer": issuer, **{key: f"{issuer}/{path}" for key, path in places.items()}}
        self.answer(KeySet([KEY]).as_dict(private=False) if self.path == "/keys" else about)

    def do_POST(self):
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        digest = hashlib.sha256(sent["code_verifier"].encode()).digest()
        asked, now = self.server.asked, int(time.time())
        assert base64.urlsafe_b64encode(digest).rstrip(b"=").decode() == asked["code_challenge"]
        usual = {"iss": self.server.issuer, "aud": "idcurate", "iat": now, "exp": now + 60}
        claims = {**usual, "nonce": asked["nonce"], **self.server.claims}
        token = jwt.encode({"alg": "RS256", "kid": "1"}, claims, self.server.key)
        self.answer({"access_token": "a", "token_type": "Bearer", "id_token": token})

    def answer(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def sign_on(settings):
    server = HTTPServer(("127.0.0.1", 0), Provider)
    server.issuer = settings.OIDC_ISSUER = f"http://127.0.0.1:{server.server_port}"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "idcurate", "secret"
    threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def sign_on(client, onward="/", key=KEY, state=None, **claims):
        sent_to = client.get("/oidc/", {"next": onward})["Location"]
        server.asked = dict(parse_qsl(urlsplit(sent_to).query))
        server.claims, server.key = {"sub": "42", **claims}, key
        return client.get("/oidc/callback/", {"code": "c", "state": state or server.asked["state"]})

    yield sign_on
    server.shutdown()
    server.server_close()


def user_of(client):
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()


def test_single_sign_on_admits_the_invited_and_never_by_name(dataset, admin, client, sign_on):
    assert sign_on(client, preferred_username="admin").status_code == 403
    link = f"/invitations/{team.invite(dataset, Role.ANNOTATOR)[1]}/"
    assert b"single sign-on" in client.get(link).content
    second = APIClient()
    second.get(link)
    assert sign_on(client, link, preferred_username="admin")["Location"] == "/datasets/heap/"
    assert sign_on(second, link, sub="43").status_code == 403
    assert (user_of(client).username, dataset.memberships.count()) == ("admin1", 2)

    client.logout()
    assert sign_on(client, "https://elsewhere.example/")["Location"] == "/"
    assert user_of(client).username == "admin1"
    User.objects.filter(username="admin1").update(is_active=False)
    assert sign_on(APIClient()).status_code == 403


def test_an_account_can_be_connected_to_the_provider(annotator, client, sign_on):
    sign_on(annotator)
    sign_on(client)
    assert user_of(client) == annotator.user


@pytest.mark.parametrize(
    "fault",
    [
        *({"key": OTHER_KEY}, {"state": "other"}, {"nonce": "other"}),
        *({"aud": "other"}, {"iss": "other"}, {"exp": 1}),
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_a_token_that_is_not_for_this_login_is_refused(db, client, sign_on, settings, fault):
    settings.OIDC_ADMITS_ALL = True
    assert (sign_on(client, **fault).status_code, user_of(client)) == (400, None)
    sign_on(client)
    assert user_of(client).username == "user"


@pytest.mark.parametrize("page", ["/login/", "/admin/login/"])
def test_five_wrong_passwords_lock_that_name_out_from_that_address(db, client, page):
    User.objects.create_superuser("root", password="right")

    def log_in(password, **origin):
        return client.post(page, {"username": "root", "password": password}, **origin).status_code

    assert [log_in("wrong") for _ in range(5)] == [200] * 4 + [429]
    assert log_in("right") == log_in("right", HTTP_X_FORWARDED_FOR="192.0.2.1") == 429
    assert log_in("right", REMOTE_ADDR="192.0.2.1") == 302
    assert "wrong" not in str(list(AccessAttempt.objects.values()))
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert log_in("right") == 302


def test_a_token_is_kept_hashed_and_can_be_revoked(annotator, settings):
    made, script = annotator.post("/api/v1/tokens/").json(), APIClient()
    script.credentials(HTTP_AUTHORIZATION=f"Token {made['token']}")
    assert script.get("/api/v1/tokens/").json() == [{key: made[key] for key in ("key", "created")}]
    assert made["token"] not in str(list(annotator.user.auth_token_set.values()))
    annotator.delete(f"/api/v1/tokens/{made['key']}/")
    assert script.get("/api/v1/tokens/").status_code == 401


def test_a_request_that_is_too_large_is_refused_unread(annotator):
    assert annotator.post("/api/v1/identify/", CONTENT_LENGTH=str(2**30)).status_code == 413


def test_behind_tls_the_deployment_check_is_clean_and_the_folder_private(empty_home):
    empty_home.chmod(0o755)
    behind_tls = {"IDCURATE_HOME": str(empty_home), "IDCURATE_URL": "https://ids.example.org"}
    check = [*MANAGE, "check", "--deploy", "--fail-level=DEBUG"]
    said = subprocess.check_output(check, env={**os.environ, **behind_tls}, text=True)
    assert "no issues (0 silenced)" in said
    assert empty_home.stat().st_mode & 0o077 == 0
