"""The OpenAPI schema, and the page that presents it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

Schema = dict[str, Any]


class Field(NamedTuple):
    name: str
    kind: str
    required: bool
    description: str


@cache
def schema() -> Schema:
    from drf_spectacular.generators import SchemaGenerator

    return SchemaGenerator().get_schema(public=True)


def add_errors(result: Schema, **context: Any) -> Schema:
    """A hook of the schema generator: every operation fails in the same shape."""
    text = {"type": "string"}
    fields = {
        "code": text,
        "message": text,
        "fields": {"type": "object", "additionalProperties": text},
    }
    error = {"type": "object", "properties": fields, "required": list(fields)}
    result["components"]["schemas"]["Error"] = {"type": "object", "properties": {"error": error}}
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for path, operations in result["paths"].items():
        section = path.removeprefix("/api/").removeprefix("projects/{project_id}/").split("/")[0]
        for operation in operations.values():
            operation["tags"] = [section or "projects"]
            operation["responses"]["default"] = {"description": "A failure.", "content": content}
    return result


class SchemaFile(APIView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(schema())


@login_required
def docs(request: HttpRequest) -> HttpResponse:
    sections = defaultdict(list)
    for path, operations in schema()["paths"].items():
        for method, operation in operations.items():
            query = [
                Field(
                    p["name"],
                    _kind(p["schema"]),
                    p.get("required", False),
                    p.get("description", ""),
                )
                for p in operation.get("parameters", [])
                if p["in"] == "query"
            ]
            status, answer = next(iter(operation["responses"].items()))
            parts = {
                "Query": query,
                "Body": _body_fields(operation.get("requestBody", {})),
                f"Answer ({status})": _body_fields(answer),
            }
            entry = (method.upper(), path, operation.get("description", ""), parts)
            sections[operation["tags"][0]].append(entry)
    return render(request, "tagshelf/reference.html", {"sections": sorted(sections.items())})


def _body_fields(body: Schema) -> list[Field]:
    return next(
        (list(_fields(form.get("schema", {}))) for form in body.get("content", {}).values()), []
    )


def _fields(shape: Schema, prefix: str = "") -> Iterator[Field]:
    shape = _resolved(shape)
    if "items" in shape:
        yield from _fields(shape["items"], prefix.removesuffix(".") + "[].")
    for name, inner in shape.get("properties", {}).items():
        required = name in shape.get("required", [])
        yield Field(prefix + name, _kind(inner), required, inner.get("description", ""))
        yield from _fields(inner, f"{prefix}{name}.")


def _kind(shape: Schema) -> str:
    shape = _resolved(shape)
    if "enum" in shape:
        return " | ".join(map(str, shape["enum"]))
    return f"list of {_kind(shape['items'])}" if "items" in shape else shape.get("type", "any")


def _resolved(shape: Schema) -> Schema:
    shape = (shape.get("allOf") or shape.get("oneOf") or [shape])[0]
    name = shape.get("$ref", "").rpartition("/")[2]
    return schema()["components"]["schemas"][name] if name else shape
