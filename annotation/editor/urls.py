from django.urls import path

from annotation.access import API, PAGE
from annotation.editor import api, views

OWN = API + "assignments/"

urlpatterns = [
    path(OWN + "<int:pk>/answer/", api.Answer.as_view(), name="api-answer"),
    path(OWN + "<int:pk>/skip/", api.Skip.as_view(), name="api-skip"),
    path(OWN + "<int:pk>/flag/", api.Flag.as_view(), name="api-flag"),
    path(OWN + "<int:pk>/", api.OwnAssignment.as_view(), name="api-assignment"),
    path(OWN + "take/", api.Take.as_view(), name="api-take"),
    path(OWN + "leave/", api.Leave.as_view(), name="api-leave"),
    path(OWN + "requeue/", api.Requeue.as_view(), name="api-requeue"),
    path(OWN, api.OwnAssignments.as_view(), name="api-assignments"),
    path(API + "term-usage/", api.TermUsage.as_view(), name="api-term-usage"),
    path(API + "occurrences/", api.Occurrences.as_view(), name="api-occurrences"),
    path(API + "items/<int:item_id>/label/", api.ItemLabel.as_view(), name="api-item-label"),
    path(PAGE + "label/", views.label, name="label"),
    path(PAGE + "items/<int:item_id>/edit/", views.edit_item, name="edit-item"),
]
