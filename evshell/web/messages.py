"""What passes between a site and whatever runs it. Both are plain enough to cross to a worker."""

import json
from typing import NamedTuple


class Request(NamedTuple):
    method: str
    path: str  # from the site's own root, with no leading slash
    body: str = ""


class Response(NamedTuple):
    status: int
    media_type: str
    body: str


def json_response(data: object, status: int = 200) -> Response:
    return Response(status, "application/json", json.dumps(data, allow_nan=False))


def error_response(message: str, status: int = 400) -> Response:
    return json_response({"error": message}, status)
