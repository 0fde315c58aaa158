"""OpenID Connect, against a small provider on loopback that signs real tokens."""

import json
import threading
import time
from base64 import urlsafe_b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client
from joserfc import jwt
from joserfc.jwk import ECKey

from accounts import people
from annotation.models import Role
from annotation.team import invitations


class Provider(HTTPServer):
    key = ECKey.generate_key("P-256", {"kid": "one"})

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"

    def sign_in(self, client, subject, form=None, query="", key=None, **claims):
        """Play the browser: go to the provider, be `subject` there, and come back."""
        location = client.post(f"/signin/oidc/{query}", form or {}).url
        asked = dict(parse_qsl(urlsplit(location).query))
        now = int(time.time())
        usual = {"iss": self.url, "aud": "tagshelf", "iat": now, "exp": now + 60}
        claims = usual | {"sub": subject, "nonce": asked["nonce"]} | claims
        header = {"alg": "ES256", "kid": "one"}
        self.id_token = jwt.encode(header, claims, key or self.key)
        self.challenge = asked["code_challenge"]
        return client.get(asked["redirect_uri"], {"code": "granted", "state": asked["state"]})


class Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        discovery = {
            "issuer": url,
            "authorization_endpoint": f"{url}/authorize",
            "token_endpoint": f"{url}/token",
            "jwks_uri": f"{url}/keys",
            "id_token_signing_alg_values_supported": ["ES256"],
        }
        keys = {"keys": [self.server.key.as_dict(private=False)]}
        self.answer(keys if self.path == "/keys" else discovery)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        granted = {"access_token": "a", "token_type": "Bearer", "id_token": self.server.id_token}
        self.answer(
            granted if proof.decode() == self.server.challenge else {"error": "invalid_grant"}
        )

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def provider(db, settings):
    with Provider(("127.0.0.1", 0), Endpoints) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        settings.OIDC_ISSUER, settings.OIDC_NAME = server.url, "Acme ID"
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "tagshelf", "secret"
        yield server
        server.shutdown()


@pytest.fixture
def connected(provider, ana):
    client = Client()
    client.force_login(ana)
    provider.sign_in(client, "ana-1", {"connect": ""})
    return ana


def who(client):
    return client.get("/api/account/").json().get("username")


def test_without_a_provider_nothing_is_offered(db, client):
    assert "Continue with" not in client.get("/signin/").text
    assert client.post("/signin/oidc/").status_code == 404


def test_a_connected_account_signs_in_through_the_provider(provider, connected, client):
    assert "Continue with Acme ID" in client.get("/signin/").text
    assert provider.sign_in(client, "ana-1", query="?next=/account/").url == "/account/"
    assert who(client) == "ana"


def test_an_invited_newcomer_joins_without_a_password(provider, project, ada, client):
    path = urlsplit(invitations.invite(project, ada, Role.ANNOTATOR)[1]).path
    provider.sign_in(client, "cleo-1", {"joining": ""}, f"?next={path}", preferred_username="cleo")
    assert 'value="cleo"' in client.get(path).text
    client.post(path, {"username": "cleo"})
    assert not project.memberships.get(user__username="cleo").user.has_usable_password()
    provider.sign_in(later := Client(), "cleo-1")
    assert who(later) == "cleo"


def test_a_matching_name_opens_no_account_and_creates_none(provider, ana, client):
    response = provider.sign_in(client, "stranger", preferred_username="ana", email="ana")
    assert "No account here is connected" in response.text
    assert (who(client), User.objects.count()) == (None, 1)


@pytest.mark.parametrize(
    "fault",
    [
        {"aud": "another-app"},
        {"iss": "https://other.example"},
        {"nonce": "stale"},
        {"exp": 1},
        {"key": ECKey.generate_key("P-256", {"kid": "one"})},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_a_token_that_is_not_for_this_sign_in_is_refused(provider, connected, client, fault):
    assert provider.sign_in(client, "ana-1", **fault).status_code == 400
    assert who(client) is None


def test_a_return_that_nobody_started_is_refused(provider, client):
    assert client.get("/signin/oidc/callback/?code=granted&state=x").status_code == 400


def test_a_deactivated_account_stays_closed(provider, connected, client):
    people.set_active(connected, False)
    assert "deactivated" in provider.sign_in(client, "ana-1").text


def test_one_login_is_connected_to_one_account(provider, connected, ben, client):
    client.force_login(ben)
    assert "another account" in provider.sign_in(client, "ana-1", {"connect": ""}).text
