from django.urls import path

from annotation.access import API, PAGE
from annotation.exports import views

urlpatterns = [
    path(PAGE + "export/", views.export_page, name="exports"),
    path(API + "export/", views.Export.as_view(), name="api-export"),
]
