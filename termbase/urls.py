from django.urls import path, re_path

from annotation.access import API, PAGE
from termbase.api import catalogue as catalogue_api
from termbase.api import dictionary as dictionary_api
from termbase.api import links as links_api
from termbase.api import terms
from termbase.views import catalogue, dictionary, links

app_name = "termbase"

_ENDPOINTS = [
    ("terms/", terms.TermList, "terms"),
    ("terms/<int:term_id>/", terms.TermDetail, "term"),
    ("terms/actions/", terms.TermActions, "actions"),
    ("terms/merge/", terms.TermMerge, "merge"),
    ("terms/spellings/", terms.TermSpellings, "spellings"),
    ("terms/hint/", terms.TermHint, "hint"),
    ("terms/import/", terms.TermImport, "import"),
    ("terms/export/", terms.TermExport, "export"),
    ("blocked-words/", dictionary_api.BlockList, "blocked"),
    ("blocked-words/<int:pk>/", dictionary_api.BlockedWordDetail, "blocked-word"),
    ("sharing/", dictionary_api.SharingDetail, "sharing"),
    ("sharing/<int:pk>/", dictionary_api.Borrower, "borrower"),
    ("links/", links_api.LinkDocument, "link"),
    ("links/rules/", links_api.LinkRules, "rules"),
    ("payback/", links_api.Payback, "payback"),
    ("payback/clicks/", links_api.ClickImport, "clicks"),
    ("catalogue/", catalogue_api.InterestList, "interests"),
    ("catalogue/types/", catalogue_api.ProductTypes, "types"),
    ("catalogue/types/separate/", catalogue_api.ProductTypeSeparate, "separate"),
    ("catalogue/types/accept/", catalogue_api.ProductTypeAccept, "accept-type"),
    ("catalogue/proposals/", catalogue_api.Proposals, "proposals"),
    ("catalogue/export/", catalogue_api.CatalogueExport, "catalogue-export"),
]

urlpatterns = [
    path(f"{PAGE}dictionary/", dictionary.term_list, name="dictionary"),
    path(f"{PAGE}dictionary/<int:term_id>/", dictionary.term_detail, name="term"),
    path(f"{PAGE}dictionary/spellings/", dictionary.spellings, name="spellings"),
    path(f"{PAGE}dictionary/blocked/", dictionary.block_list, name="blocked"),
    path(f"{PAGE}dictionary/files/", dictionary.files, name="files"),
    path(f"{PAGE}dictionary/sharing/", dictionary.share, name="sharing"),
    path(f"{PAGE}catalogue/", catalogue.catalogue, name="catalogue"),
    path(f"{PAGE}catalogue/type/", catalogue.product_type, name="product-type"),
    path(f"{PAGE}links/", links.try_links, name="links"),
    path(f"{PAGE}payback/", links.payback, name="payback"),
    re_path(r"^go/(?P<token>[0-9a-f]{20})/$", links.go, name="go"),
    *(path(API + route, view.as_view(), name=f"api-{name}") for route, view, name in _ENDPOINTS),
]
