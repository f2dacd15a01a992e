"""The OpenAPI document, from the routes' signatures and docstrings."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

import msgspec

from rankstream import __version__
from rankstream.api.posting import KEY, Cause
from rankstream.api.routes import JSON, Route
from rankstream.schemas import Components


class Error(TypedDict):
    error: str
    refused: NotRequired[list[Cause]]


def document(routes: Sequence[Route]) -> dict[str, Any]:
    components = Components()
    schema = components.schema
    paths: dict[str, Any] = {}
    for route in routes:
        answer = {"schema": schema(route.answer)} if route.media == JSON else {}
        operation: dict[str, Any] = {
            "operationId": route.handler.__name__,
            "summary": route.handler.__doc__,
            "security": [] if route.right == "none" else [{}, {route.right: []}],
            "parameters": _parameters(route),
            "responses": {
                "200": {"description": "The answer", "content": {route.media: answer}},
                "default": {"description": "Why there is none", "content": {JSON: {"schema": schema(Error)}}},
            },
        }
        if route.takes:
            operation["requestBody"] = {"required": True, "content": {JSON: {"schema": schema(route.takes)}}}
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    tokens = {right: {"type": "http", "scheme": "bearer"} for right in ("read", "write")}
    return {
        "openapi": "3.1.0",
        "info": {"title": "rankstream", "version": __version__},
        "paths": paths,
        "components": {"schemas": components.named, "securitySchemes": tokens},
    }


def _parameters(route: Route) -> list[dict[str, Any]]:
    fields = msgspec.json.schema_components([route.parameters])[1]["Parameters"]
    listed = [
        {
            "name": name,
            "in": "path" if name in route.in_path else "query",
            "required": name in fields["required"],
            "schema": each["anyOf"][0] if "anyOf" in each else each,  # a query has no null
        }
        for name, each in fields["properties"].items()
    ]
    keyed = route.takes and route.right == "write"
    return [*listed, {"name": KEY, "in": "header", "schema": {"type": "string"}}] if keyed else listed
