from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts import api, oidc, views

urlpatterns = [
    path("signin/", views.sign_in, name="signin"),
    path("signin/oidc/", oidc.start, name="oidc-start"),
    path("signin/oidc/callback/", oidc.callback, name="oidc-callback"),
    path("signout/", LogoutView.as_view(next_page="signin"), name="signout"),
    path("link/<slug:secret>/", views.open_link, name="link"),
    path("account/", views.account, name="account"),
    path("people/", views.people_list, name="people"),
    path("api/account/", api.Account.as_view(), name="api-account"),
    path("api/account/password/", api.Password.as_view(), name="api-password"),
    path("api/account/tokens/", api.Tokens.as_view(), name="api-tokens"),
    path("api/account/tokens/<int:pk>/", api.Token.as_view(), name="api-token"),
    path("api/people/", api.People.as_view(), name="api-people"),
    path("api/people/<int:pk>/", api.Person.as_view(), name="api-person"),
    path("api/people/<int:pk>/reset/", api.PersonReset.as_view(), name="api-person-reset"),
]
