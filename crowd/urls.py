from django.urls import path

from annotation.access import API, PAGE
from crowd.web import api, pages, public, review

app_name = "crowd"

_ENDPOINTS = [
    ("settings/", api.Settings, "settings"),
    ("batches/", api.BatchList, "batches"),
    ("batches/<int:batch_id>/", api.BatchDetail, "batch"),
    ("batches/<int:batch_id>/confirm/", api.BatchConfirm, "confirm"),
    ("batches/<int:batch_id>/cancel/", api.BatchCancel, "cancel"),
    ("batches/<int:batch_id>/simulate/", api.BatchSimulate, "simulate"),
    ("batches/<int:batch_id>/earnings/", api.BatchEarnings, "earnings"),
    ("batches/<int:batch_id>/payments/", api.BatchPayments, "payments"),
    ("payments/<int:payment_id>/", api.PaymentDecision, "payment"),
    ("workers/", api.WorkerList, "workers"),
    ("workers/<int:worker_id>/link/", api.WorkerLink, "link"),
    ("workers/<int:worker_id>/block/", api.WorkerBlock, "block"),
    ("shared-link/", api.SharedLink, "shared-link"),
]

urlpatterns = [
    path(f"{PAGE}crowd/", pages.batch_list, name="batches"),
    path(f"{PAGE}crowd/batches/<int:batch_id>/", pages.batch_detail, name="batch"),
    path(f"{PAGE}crowd/workers/", pages.worker_list, name="workers"),
    path(f"{PAGE}crowd/settings/", pages.crowd_settings, name="settings"),
    path(f"{PAGE}final-review/", review.final_review, name="review"),
    path("crowd/work/<str:token>/", public.work, name="work"),
    path("crowd/work/<str:token>/step/", public.step, name="step"),
    path("crowd/join/<str:token>/", public.join, name="join"),
    path("crowd/study/<str:token>/", public.prolific, name="prolific"),
    *(
        path(f"{API}crowd/{route}", view.as_view(), name=f"api-{name}")
        for route, view, name in _ENDPOINTS
    ),
]
