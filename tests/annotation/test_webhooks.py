import pytest
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from annotation.models import Webhook
from annotation.webhooks.events import emit
from jobs.models import Job
from jobs.queueing import enqueue
from jobs.registry import handlers


@pytest.fixture
def hook(site, project, ada, as_user):
    site.routes["/"] = (204, {}, b"")
    fields = {"url": site.url, "events": ["job.finished", "terms.accepted"]}
    return as_user(ada).post(f"/api/projects/{project.pk}/webhooks/", fields).json()


def test_a_finished_job_is_announced_with_a_valid_signature(hook, site, project, run_jobs):
    job = enqueue("annotation.fetch", project.pk)
    run_jobs()
    (request,) = site.requests
    message = Verifier(hook["secret"]).verify(request.body, dict(request.headers))
    assert (message["type"], message["data"]["id"]) == ("job.finished", job.pk)


def test_only_the_chosen_events_of_its_own_project_are_sent(
    hook, site, project, page_project, run_jobs
):
    emit(project.pk, "model.promoted", {})
    emit(page_project.pk, "terms.accepted", {})
    run_jobs()
    assert not site.requests


def test_a_failed_call_is_repeated_later_under_the_same_id(hook, site, project, run_jobs):
    site.routes["/"] = lambda request: (500 if len(site.requests) == 1 else 200, {}, b"")
    emit(project.pk, "terms.accepted", {"terms": []})
    run_jobs()
    assert (len(site.requests), Webhook.objects.get().last_error) == (1, "It answered 500.")
    Job.objects.update(run_after=timezone.now())
    run_jobs()
    first, second = site.requests
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert Webhook.objects.get().last_error == ""


def test_webhooks_pass_the_address_guard(hook, site, project, settings, run_jobs):
    settings.ALLOWED_NETWORKS = []
    emit(project.pk, "terms.accepted", {})
    run_jobs(may_fail=True)
    assert not site.requests
    assert "not a public address" in Webhook.objects.get().last_error


def test_no_other_kind_of_job_waits_behind_a_slow_receiver():
    queue = handlers()["annotation.webhook"].queue
    assert [name for name, each in handlers().items() if each.queue == queue] == [
        "annotation.webhook"
    ]
