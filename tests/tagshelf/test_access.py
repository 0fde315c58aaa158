"""Every URL, with every role, with a member of another project, and with nobody.

Who may do what is written down here, apart from the views. What is not listed is for admins.
"""

from django.db import transaction
from rest_framework.test import APIClient

from tests.routes import furnish, routes

NOBODY = """healthz readyz metrics signin signout oidc-start oidc-callback link join termbase:go
crowd:work crowd:step crowd:join crowd:prolific"""
SIGNED_IN = """home account api-docs api-schema api-account api-password api-tokens api-token
api-join api-projects/get"""
ANNOTATOR = """project label type-colors api-overview api-answer api-skip api-flag api-assignment
api-leave
api-take api-requeue api-assignments api-term-usage api-occurrences api-project/get api-types/get
api-industries/get termbase:dictionary termbase:term termbase:catalogue termbase:product-type
termbase:api-terms/get termbase:api-hint termbase:api-link termbase:api-interests
termbase:api-types/get"""
REVIEWER = """review quality items item edit-item api-review api-quality api-items api-item
api-item-count api-items-bulk api-item-label api-item-pick api-item-send-back api-item-comments
api-item-resolve api-members/get termbase:api-term/get termbase:api-export termbase:api-types/post
termbase:api-separate termbase:api-catalogue-export"""
SUPERUSER = "people api-people api-person api-person-reset api-projects/post"

LEVELS = {
    name: level
    for level, names in {0: NOBODY, 1: SIGNED_IN, 2: ANNOTATOR, 3: REVIEWER, 5: SUPERUSER}.items()
    for name in names.split()
}
ADMIN = 4


def attempt(client, method, url):
    """Make a request, and undo whatever it did."""
    with transaction.atomic():
        response = getattr(client, method)(url)
        transaction.set_rollback(True)
    return response


def test_every_url_admits_exactly_the_roles_that_it_should(
    project, ada, rui, ana, ben, outsider, as_user
):
    arguments_of = furnish(project, ada, ana, ben)
    cast = [APIClient(), *map(as_user, (outsider, ben, rui, ada))]
    wrong = []
    for route in routes():
        url = route.url(**arguments_of(route))
        for method in route.methods:
            needed = LEVELS.get(f"{route.name}/{method}", LEVELS.get(route.name, ADMIN))
            for level, client in enumerate(cast[: 1 if needed == 0 else None]):
                response = attempt(client, method, url)
                status = response.status_code
                if level >= needed:
                    right = status not in (401, 403, 500)
                elif level == 0:
                    right = status == 401 or response.get("Location", "").startswith("/signin/")
                else:
                    right = status == (
                        404 if level == 1 and "project_id" in route.arguments else 403
                    )
                if not right:
                    wrong.append((method, url, level, status))
    assert not wrong


def test_an_admin_cannot_reach_another_projects_things_through_their_own(
    project, ada, ana, ben, outsider, as_user
):
    arguments_of = furnish(project, ada, ana, ben)
    own = outsider.memberships.get().project_id
    reached = [
        (method, route.name)
        for route in routes()
        if "project_id" in route.arguments and len(route.arguments) > 1
        for method in route.methods
        if attempt(
            as_user(outsider), method, route.url(**arguments_of(route) | {"project_id": own})
        ).status_code
        not in (400, 404)
    ]
    assert not reached


def test_the_table_names_no_url_that_is_gone():
    assert {name.partition("/")[0] for name in LEVELS} <= {route.name for route in routes()}
