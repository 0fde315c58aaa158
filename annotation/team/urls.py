from django.urls import path

from annotation.access import API, PAGE
from annotation.team import member_api, project_api, views

urlpatterns = [
    path(PAGE + "team/", views.team, name="members"),
    path(PAGE + "settings/", views.settings, name="project-settings"),
    path("join/<slug:secret>/", views.join, name="join"),
    path("api/join/", member_api.Join.as_view(), name="api-join"),
    path("api/projects/", project_api.ProjectList.as_view(), name="api-projects"),
    path(API, project_api.ProjectDetail.as_view(), name="api-project"),
    path(API + "delete/", project_api.ProjectDeletion.as_view(), name="api-project-delete"),
    path(API + "types/", project_api.TypeList.as_view(), name="api-types"),
    path(API + "types/<int:pk>/", project_api.TypeDetail.as_view(), name="api-type"),
    path(API + "industries/", project_api.IndustryList.as_view(), name="api-industries"),
    path(API + "industries/<int:pk>/", project_api.IndustryDetail.as_view(), name="api-industry"),
    path(API + "members/", member_api.MemberList.as_view(), name="api-members"),
    path(API + "members/<int:user_id>/", member_api.MemberDetail.as_view(), name="api-member"),
    path(
        API + "members/<int:user_id>/reset/",
        member_api.MemberReset.as_view(),
        name="api-member-reset",
    ),
    path(API + "invitations/", member_api.InvitationList.as_view(), name="api-invitations"),
    path(
        API + "invitations/<int:pk>/", member_api.InvitationDetail.as_view(), name="api-invitation"
    ),
]
