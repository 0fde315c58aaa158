import pytest

from annotation.models import Item


@pytest.fixture
def listed(project, ada, as_user):
    """`listed(q="mug")` is the text of every item that the list gives, page after page."""
    client = as_user(ada)

    def texts(**params):
        page = client.get(f"/api/projects/{project.pk}/items/", params).json()
        found = page["results"]
        while page["next"]:
            page = client.get(page["next"]).json()
            found += page["results"]
        return [row["text"] for row in found]

    return texts


@pytest.fixture
def add_many(project):
    def add(texts, **fields):
        return Item.everything.bulk_create(
            Item(project=project, text=text, digest=Item.digest_of(text.encode()), **fields)
            for text in texts
        )

    return add
