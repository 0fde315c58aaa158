"""Endpoints for load balancers and Prometheus."""

from collections.abc import Iterator

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from annotation.models import Annotation, Item, Project
from jobs import leases
from jobs.models import Job
from termbase.models import Term


def alive(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


def ready(request: HttpRequest) -> HttpResponse:
    """Ready when the database answers. Without the broker jobs wait, but labelling goes on."""
    from jobs import broker

    try:
        Project.objects.exists()
    except DatabaseError:
        return JsonResponse({"database": False, "broker": broker.reachable()}, status=503)
    return JsonResponse({"database": True, "broker": broker.reachable()})


class StoredState(Collector):
    """Figures read from the database, so that every web process reports the same."""

    def collect(self) -> Iterator[Metric]:
        for name, rows, labels in (
            ("items", Item.everything, ["project_id", "state"]),
            ("annotations", Annotation.objects, ["project_id", "kind"]),
            ("terms", Term.objects, ["dictionary_id", "state"]),
            ("jobs", Job.objects, ["queue", "state"]),
        ):
            gauge = GaugeMetricFamily(f"tagshelf_{name}", f"Stored {name}.", labels=labels)
            for *values, count in rows.values_list(*labels).annotate(n=Count("*")).order_by():
                gauge.add_metric([str(value) for value in values], count)
            yield gauge
        wait = GaugeMetricFamily(
            "tagshelf_job_wait_seconds", "How long the oldest due job has waited.", labels=["queue"]
        )
        for queue, since in leases.due().values_list("queue").annotate(Min("run_after")).order_by():
            wait.add_metric([queue], (timezone.now() - since).total_seconds())
        yield wait


def metrics(request: HttpRequest) -> HttpResponse:
    """Served only to the holder of TAGSHELF_METRICS_TOKEN."""
    token = settings.METRICS_TOKEN
    offered = request.headers.get("Authorization", "")
    if not token or not constant_time_compare(offered, f"Bearer {token}"):
        raise Http404
    registry = CollectorRegistry()
    registry.register(StoredState())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
