from django.urls import path

from annotation.access import API, PAGE
from annotation.review import api, views

ITEM = API + "items/<int:item_id>/"

urlpatterns = [
    path(PAGE + "review/", views.review, name="review"),
    path(PAGE + "quality/", views.quality, name="quality"),
    path(API + "review/", api.Waiting.as_view(), name="api-review"),
    path(API + "quality/", api.Quality.as_view(), name="api-quality"),
    path(ITEM + "pick/", api.Pick.as_view(), name="api-item-pick"),
    path(ITEM + "send-back/", api.SendBack.as_view(), name="api-item-send-back"),
    path(ITEM + "comments/", api.Comments.as_view(), name="api-item-comments"),
    path(ITEM + "resolve/", api.Resolve.as_view(), name="api-item-resolve"),
]
