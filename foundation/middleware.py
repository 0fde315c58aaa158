"""Rules that hold for every request and response."""

import logging
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from foundation import faults
from foundation.api import LARGEST_ID
from foundation.errors import Refused
from foundation.pages import error_page

Handler = Callable[[HttpRequest], HttpResponse]

logger = logging.getLogger(__name__)

POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
PUBLIC_PATHS = ("/crowd/", "/go/")


def content_security_policy(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def public_pages_only(respond: Handler) -> Handler:
    """On the public address, serve the crowd's pages and link redirects, and nothing else."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(PUBLIC_PATHS) and _came_by_public_address(request):
            return error_page(request, 404, "There is nothing at this address.")
        return respond(request)

    return middleware


def _came_by_public_address(request: HttpRequest) -> bool:
    public, site = urlsplit(settings.PUBLIC_URL), urlsplit(settings.SITE_URL)
    if public.netloc == site.netloc:
        return False
    # A tunnel may rewrite Host, and keep what the visitor asked for in X-Forwarded-Host.
    hosts = [request.META.get(name, "") for name in ("HTTP_HOST", "HTTP_X_FORWARDED_HOST")]
    if public.hostname == site.hostname:
        return public.netloc in hosts
    return any(host.lower().split(":")[0].rstrip(".") == public.hostname for host in hosts)


class StorableAddresses(MiddlewareMixin):
    """Keep from every view the addresses that would make a query fail, not come back empty."""

    def process_view(
        self, request: HttpRequest, view: Handler, args: Any, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        if any(isinstance(part, int) and part > LARGEST_ID for part in kwargs.values()):
            raise Http404
        if "\0" in request.path + unquote(request.META.get("QUERY_STRING", "")):
            return error_page(request, 400, "Null characters are not allowed in an address.")
        return None


class ErrorPages(MiddlewareMixin):
    """Show refusals and faults of the machine in words."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refused):
            return error_page(request, 400, str(error))
        if message := faults.explain(error):
            logger.error(message, exc_info=error)
            return error_page(request, 503, message)
        return None
