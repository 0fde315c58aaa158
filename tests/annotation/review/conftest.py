import pytest

from annotation import answers, assignments
from annotation.models import Project


@pytest.fixture
def shared_items(project, page_project):
    """Every item goes to two people."""
    Project.objects.update(overlap_share=1)


@pytest.fixture
def answer():
    """`answer(project, ana, label)` answers whatever she is served next."""

    def submit(project, user, value, seconds=None):
        project.refresh_from_db()
        return answers.submit(project, assignments.take(project, user)[0], value, seconds=seconds)

    return submit
