from django.urls import path

from annotation.access import API, PAGE
from annotation.imports import api, views

ONE = API + "imports/<int:pk>/"

urlpatterns = [
    path(PAGE + "imports/", views.import_list, name="imports"),
    path(PAGE + "imports/categories/", views.category_list, name="categories"),
    path(PAGE + "imports/<int:pk>/", views.import_page, name="import"),
    path(API + "imports/", api.ImportList.as_view(), name="api-imports"),
    path(API + "imports/json/", api.ImportRecords.as_view(), name="api-import-json"),
    path(ONE, api.ImportDetail.as_view(), name="api-import"),
    path(ONE + "preview/", api.ImportPreview.as_view(), name="api-import-preview"),
    path(ONE + "start/", api.ImportStart.as_view(), name="api-import-start"),
    path(ONE + "undo/", api.ImportUndo.as_view(), name="api-import-undo"),
    path(ONE + "problems/", api.ImportProblems.as_view(), name="api-import-problems"),
    path(ONE + "problems/csv/", api.ImportProblemsFile.as_view(), name="api-import-problems-csv"),
    path(API + "categories/", api.ShopCategories.as_view(), name="api-categories"),
]
