from django.urls import include, path

from annotation.access import PAGE
from tagshelf import health, reference
from tagshelf.dashboard import views as dashboard

urlpatterns = [
    path(PAGE, dashboard.overview, name="project"),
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
