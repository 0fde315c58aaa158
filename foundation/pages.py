"""What HTML pages share: paging and error pages."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from foundation.api import LARGEST_ID, Pages, error_body

_ERRORS = {
    400: ("refused", "That did not work"),
    403: ("permission_denied", "Not for your role"),
    404: ("not_found", "Not found"),
    500: ("server_error", "Something went wrong"),
    503: ("unavailable", "Not available just now"),
}


def paged(request: HttpRequest, rows: Any) -> Page:
    """The page of `rows` that the request asks for. Show it with foundation/pager.html."""
    return Paginator(rows, Pages.page_size).get_page(request.GET.get("page"))


def asked_id(request: HttpRequest, name: str) -> int:
    """The id in the query string under `name`, or 0 if there is none."""
    value = request.GET.get(name, "")
    return int(value) if value.isdecimal() and len(value) < len(str(LARGEST_ID)) else 0


def error_page(request: HttpRequest, status: int, message: str) -> HttpResponse:
    """Explain a failure without touching the database, which may be what failed."""
    code, heading = _ERRORS[status]
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(code, message), status=status)
    page = render_to_string("foundation/error.html", {"heading": heading, "message": message})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request is malformed, or came by an address other than TAGSHELF_URL."
    return error_page(request, 400, message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, str(exception) or "Your role does not allow this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "There is nothing at this address, or it is in a project that you are not part of."
    return error_page(request, 404, message)


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(
        request, 500, "This is a fault in tagshelf. The server's log has the details."
    )
