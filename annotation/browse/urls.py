from django.urls import path

from annotation.access import API, PAGE
from annotation.browse import api, views

urlpatterns = [
    path(PAGE + "items/", views.items, name="items"),
    path(PAGE + "items/<int:item_id>/", views.item, name="item"),
    path(API + "items/", api.ItemList.as_view(), name="api-items"),
    path(API + "items/count/", api.ItemCount.as_view(), name="api-item-count"),
    path(API + "items/bulk/", api.Bulk.as_view(), name="api-items-bulk"),
    path(API + "items/<int:item_id>/", api.ItemDetail.as_view(), name="api-item"),
    path(API + "deletions/", api.DeletionList.as_view(), name="api-deletions"),
    path(API + "deletions/preview/", api.DeletionPreview.as_view(), name="api-deletion-preview"),
    path(API + "deletions/<int:pk>/undo/", api.DeletionUndo.as_view(), name="api-deletion-undo"),
]
