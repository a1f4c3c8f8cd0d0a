"""The OpenAPI description of the JSON API, made from the types that the API returns."""

import re
import typing
from inspect import cleandoc
from types import NoneType, UnionType
from typing import Any

from evshell import __version__
from evshell.api.knowledge_base import KnowledgeBase
from evshell.web.json_api import Case, Consulted, Diagnosis, KnowledgeBaseData, Refusal, Stored

Schema = dict[str, Any]
_PLAIN = {str: "string", float: "number", int: "integer", bool: "boolean", NoneType: "null"}
_REFUSALS = {
    "400": "Bad input.",
    "413": "The body is past the limit of size.",
    "422": "The answers leave no possibility, or the case is past the limit of cost.",
    "default": "Any other refusal.",
}


def description(kb: KnowledgeBase, *, history: bool) -> Schema:
    named: dict[str, Schema] = {}

    def content(shape: type) -> Schema:
        return {"content": {"application/json": {"schema": _schema(shape, named)}}}

    def operation(name: str, summary: str, body: type | None, status: int, reply: type) -> Schema:
        replies = {str(status): {"description": "Done.", **content(reply)}}
        replies |= {
            code: {"description": _REFUSALS[code], **content(Refusal)} for code in _REFUSALS
        }
        request = {"requestBody": {"required": True, **content(body)}} if body else {}
        return {"operationId": name, "summary": summary, **request, "responses": replies}

    describe = operation("describe", "List the questions.", None, 200, KnowledgeBaseData)
    consult = operation("consult", "Put a case. Nothing is stored.", Case, 200, Consulted)
    paths = {"/api/knowledge-base": {"get": describe}, "/api/consult": {"post": consult}}
    if history:
        store = operation("store", "Put a case, and store it.", Case, 201, Stored)
        confirm = operation("confirm", "Add a confirmed diagnosis.", Diagnosis, 200, Diagnosis)
        id_ = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
        confirm |= {"parameters": [id_], "security": [{"token": []}]}
        paths["/api/consultations"] = {"post": store}
        paths["/api/consultations/{id}/diagnosis"] = {"put": confirm}
    return {
        "openapi": "3.1.0",
        "info": {"title": kb.title or "evshell", "version": __version__},
        "servers": [{"url": ".."}],  # from this description's own address, so any sub-path will do
        "paths": paths,
        "components": {
            "schemas": named,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _schema(shape: Any, named: dict[str, Schema]) -> Schema:
    """The JSON Schema of a type. Each TypedDict goes into `named`, and is referred to."""
    origin, arguments = typing.get_origin(shape), typing.get_args(shape)
    if origin is typing.Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin in (typing.Union, UnionType):
        return {"anyOf": [_schema(each, named) for each in arguments]}
    if origin is list:
        return {"type": "array", "items": _schema(arguments[0], named)}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema(arguments[1], named)}
    if shape in _PLAIN:
        return {"type": _PLAIN[shape]}
    name = shape.__name__.removesuffix("Data")
    if name not in named:
        summary, _, attributes = cleandoc(shape.__doc__ or "").partition("Attributes:")
        fields = typing.get_type_hints(shape)
        properties = {key: _schema(each, named) for key, each in fields.items()}
        for keys, text in re.findall(r"^    (\w[\w, ]*): (.*(?:\n {8}.*)*)", attributes, re.M):
            for key in properties.keys() & keys.split(", "):
                properties[key]["description"] = " ".join(text.split())
        named[name] = {
            "type": "object",
            "description": " ".join(summary.split()),
            "properties": properties,
            "required": sorted(shape.__required_keys__),
        }
    return {"$ref": f"#/components/schemas/{name}"}
