from django.urls import include, path

from annotation.access import API, PAGE
from tagshelf import health, reference
from tagshelf.cycle import api as cycle
from tagshelf.cycle.views import cycles
from tagshelf.dashboard import views as dashboard

urlpatterns = [
    path("", dashboard.home, name="home"),
    path(PAGE, dashboard.overview, name="project"),
    path(PAGE + "cycles/", cycles, name="cycles"),
    path(API + "overview/", dashboard.Overview.as_view(), name="api-overview"),
    path(API + "cycle-plan/", cycle.Plan.as_view(), name="api-cycle-plan"),
    path(API + "cycles/", cycle.Cycles.as_view(), name="api-cycles"),
    path(API + "cycles/<int:pk>/go-on/", cycle.GoOn.as_view(), name="api-cycle-go-on"),
    path(API + "cycles/<int:pk>/stop/", cycle.Stop.as_view(), name="api-cycle-stop"),
    path("healthz", health.alive, name="healthz"),
    path("readyz", health.ready, name="readyz"),
    path("metrics", health.metrics, name="metrics"),
    path("api/docs/", reference.docs, name="api-docs"),
    path("api/schema/", reference.SchemaFile.as_view(), name="api-schema"),
    path("", include("annotation.urls")),
    path("", include("accounts.urls")),
    path("", include("termbase.urls")),
    path("", include("learning.urls")),
    path("", include("crowd.urls")),
]

handler400 = "foundation.pages.bad_request"
handler403 = "foundation.pages.forbidden"
handler404 = "foundation.pages.not_found"
handler500 = "foundation.pages.server_error"
