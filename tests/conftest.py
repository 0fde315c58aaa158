"""The cast that every test shares: a project of each kind, and a person in each role."""

import os
import subprocess
import sys
from ipaddress import ip_network
from pathlib import Path

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from rest_framework.test import APIClient

from annotation import projects
from annotation.models import Membership, Project, Role
from benchmarks.servers import Tagshelf
from jobs import running
from jobs.models import Job
from tests import loopback


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("The public data is not beside the checkout.")
    return folder


@pytest.fixture
def project(db):
    return Project.objects.get(pk=_steady(projects.create("Shop", Project.Kind.TITLES)))


@pytest.fixture
def page_project(db):
    return Project.objects.get(pk=_steady(projects.create("Lists", Project.Kind.PAGES)))


def _steady(project):
    """Serve no gold items by chance."""
    Project.objects.filter(pk=project.pk).update(gold_share=0)
    return project.pk


@pytest.fixture
def member(project, page_project):
    def join(name, role):
        user = User.objects.create_user(name, password="correct horse battery")
        for each in (project, page_project):
            Membership.objects.create(project=each, user=user, role=role)
        return user

    return join


@pytest.fixture
def ada(member):
    return member("ada", Role.ADMIN)


@pytest.fixture
def rui(member):
    return member("rui", Role.REVIEWER)


@pytest.fixture
def ana(member):
    return member("ana", Role.ANNOTATOR)


@pytest.fixture
def ben(member):
    return member("ben", Role.ANNOTATOR)


@pytest.fixture
def outsider(db):
    """The admin of another project."""
    user = User.objects.create_user("otto")
    projects.create("Elsewhere", Project.Kind.TITLES, admin=user)
    return user


@pytest.fixture
def as_user():
    """`as_user(ada)` is a signed-in client, for pages and for the API."""

    def client_of(user):
        client = APIClient()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return client_of


@pytest.fixture
def run_jobs(db):
    """Run all due jobs in this process, and fail if one of them does."""

    def run(may_fail=False):
        running.drain()
        if not may_fail:
            assert not list(Job.objects.filter(state="failed").values_list("name", "error"))

    return run


@pytest.fixture
def process_env(transactional_db):
    """The environment in which a `tagshelf` process shares this test's database and files."""
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        url = f"sqlite:///{name}"
    else:
        url = f"{os.environ['DATABASE_URL'].rsplit('/', 1)[0]}/{name}"
    return os.environ | {
        "DJANGO_SETTINGS_MODULE": "tagshelf.settings",
        "DATABASE_URL": url,
        "TAGSHELF_HOME": str(settings.HOME),
    }


@pytest.fixture
def worker(process_env):
    """A real Celery worker on all queues."""
    process = subprocess.Popen([sys.executable, "-m", "tagshelf", "worker"], env=process_env)
    yield process
    process.kill()
    process.wait()


@pytest.fixture
def server(process_env, tmp_path):
    """`tagshelf serve` on this test's database, to be started by the test."""
    served = Tagshelf(tmp_path / "server", process_env)
    yield served
    served.stop()


@pytest.fixture
def site(settings):
    """A loopback site that the address guard lets through."""
    settings.ALLOWED_NETWORKS = [ip_network("127.0.0.1")]
    with loopback.site() as running_site:
        yield running_site


def pytest_addoption(parser):
    parser.addoption("--only-database", action="store_true", help="Leave out tests without one.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--only-database"):
        items[:] = [
            item
            for item in items
            if item.get_closest_marker("django_db")
            or {"db", "transactional_db"} & set(item.fixturenames)
        ]
