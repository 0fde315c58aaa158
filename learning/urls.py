from django.urls import path

from annotation.access import API, PAGE
from learning.web import api, views

app_name = "learning"

_VERSION = f"{API}models/<int:number>/"

urlpatterns = [
    path(f"{PAGE}models/", views.overview, name="models"),
    path(f"{PAGE}models/<int:number>/", views.version, name="version"),
    path(f"{PAGE}models/compare/", views.compare, name="compare"),
    path(f"{PAGE}models/curve/", views.curve, name="curve"),
    path(f"{PAGE}models/suspects/", views.suspect_labels, name="suspects"),
    path(f"{PAGE}models/try/", views.try_it, name="try"),
    path(f"{API}retrain/", api.Retrain.as_view(), name="retrain"),
    path(f"{API}prelabel/", api.Prelabel.as_view(), name="prelabel"),
    path(f"{API}find-candidates/", api.FindCandidates.as_view(), name="candidates"),
    path(f"{API}models/", api.VersionList.as_view(), name="api-versions"),
    path(_VERSION, api.VersionDetail.as_view(), name="api-version"),
    path(f"{_VERSION}data/", api.VersionData.as_view(), name="api-data"),
    path(f"{_VERSION}promote/", api.Promote.as_view(), name="api-promote"),
    path(f"{_VERSION}roll-back/", api.RollBack.as_view(), name="api-roll-back"),
    path(f"{_VERSION}confusions/", api.Confusions.as_view(), name="api-confusions"),
    path(f"{_VERSION}compare/<int:other>/", api.Comparison.as_view(), name="api-compare"),
    path(f"{API}analysis/", api.LabelAnalysis.as_view(), name="api-analysis"),
    path(f"{API}suspects/", api.SuspectList.as_view(), name="api-suspects"),
    path(f"{API}suspects/send/", api.SecondLook.as_view(), name="api-second-look"),
    path(f"{API}parse/", api.ParseTitles.as_view(), name="api-parse"),
    path(f"{API}extract/", api.ExtractTypes.as_view(), name="api-extract"),
]
