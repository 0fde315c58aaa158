from django.urls import include, path

from annotation import colors, jobviews
from annotation.access import API, PAGE

urlpatterns = [
    path("", include("annotation.editor.urls")),
    path("", include("annotation.hub.views")),
    path("", include("annotation.team.urls")),
    path("", include("annotation.review.urls")),
    path("", include("annotation.browse.urls")),
    path("", include("annotation.imports.urls")),
    path("", include("annotation.exports.urls")),
    path("", include("annotation.webhooks.views")),
    path(PAGE + "types.css", colors.stylesheet, name="type-colors"),
    path(PAGE + "jobs/", jobviews.job_list, name="jobs"),
    path(API + "jobs/", jobviews.JobList.as_view(), name="api-jobs"),
    path(API + "jobs/<int:pk>/", jobviews.JobDetail.as_view(), name="api-job"),
    path(API + "jobs/<int:pk>/cancel/", jobviews.JobCancel.as_view(), name="api-job-cancel"),
]
