"""Input that no database can take is refused before any view sees it."""

import pytest


@pytest.fixture
def patch(project, ada, as_user):
    url, client = f"/api/projects/{project.pk}/", as_user(ada)
    return lambda body: client.patch(url, body, content_type="application/json")


@pytest.mark.parametrize(
    "body",
    [
        rb'{"name": "a\u0000b"}',
        rb'{"a\u0000b": 1}',
        rb'{"a\\\u0000b": 1}',
        rb'{"\ud800": 1}',
        b'{"name": "\xff"}',
        b'{"gold_share": 1e999}',
        b'{"gold_share": "NaN"}',
        b'{"overlap": 100000000000000000000000}',
        b"[]",
        b"null",
        b"[" * 100_000,
    ],
    ids=lambda body: repr(body[:30]),
)
def test_json_that_cannot_be_stored_is_refused(patch, body):
    response = patch(body)
    assert response.status_code == 400
    assert response.json()["error"]["message"]


def test_text_about_an_escape_and_a_whole_emoji_are_kept(patch):
    assert patch(rb'{"name": "\\u0000 \ud83d\ude00"}').json()["name"] == "\\u0000 😀"


def test_a_value_nested_nearly_as_deeply_as_the_parser_allows_is_refused(project, ada, as_user):
    body = b'{"role": ' + b"[" * 1000 + b"]" * 1000 + b"}"
    url = f"/api/projects/{project.pk}/invitations/"
    assert as_user(ada).post(url, body, content_type="application/json").status_code == 400


@pytest.mark.parametrize("start", ["", "/api"])
def test_addresses_that_no_query_can_take_never_reach_one(project, ada, as_user, start):
    client, url = as_user(ada), f"{start}/projects/{project.pk}"
    assert "Null characters" in client.get(f"{url}/jobs/?q=a%00").text
    assert client.get(f"{url}/jobs/?q=a%2500").status_code == 200
    assert client.get(f"{url}/items/{2**63}/").status_code == 404
