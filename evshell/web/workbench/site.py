"""What the workbench's script asks of Python. It keeps no state, and reads no file of the user's.

A request is JSON, with an `action` and that function's arguments. The reply is JSON too.
"""

import json
import logging
from base64 import b64decode
from collections.abc import Callable
from typing import Any

from evshell.api import editing
from evshell.api.bundled import bundled, only_bundled_files
from evshell.errors import Error, LimitError
from evshell.web.messages import Request, Response, error_response, json_response
from evshell.web.workbench import editor, lessons, views


def respond(request: Request) -> Response:
    try:
        arguments = json.loads(request.body)
        action = _ACTIONS[arguments.pop("action")]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return error_response("the body must be JSON that names an action")
    try:
        with only_bundled_files():
            return json_response(action(**arguments))
    except Error as error:
        return error_response(str(error))
    except MemoryError:
        return error_response("this needs more memory than there is", 422)
    except Exception:  # the editor must outlive any one request
        logging.getLogger("evshell").exception("the workbench failed on a request")
        return error_response("evshell failed on this request", 500)


def example(name: str) -> editing.RuleText:
    return editing.OpenFile(bundled()[name]).read()[0]


def opened(files: dict[str, str]) -> editing.RuleText:
    """From files in Base64. The text is the one that no other names, and it may include those."""
    texts = {name: editing.decoded(b64decode(data), name) for name, data in files.items()}
    if sum(map(len, texts.values())) > editing.MOST_BYTES:
        raise LimitError("this is past the workbench's limit of 1 MB")
    name = min(texts, key=lambda name: any(f'"{name}"' in text for text in texts.values()))
    return editing.RuleText(name=name, text=texts.pop(name), includes=texts)


_ACTIONS: dict[str, Callable[..., Any]] = {
    "read": editor.read,
    "complete": editor.complete,
    "show": views.show,
    "example": example,
    "open": opened,
    "lesson": lessons.play,
    "lesson rules": lessons.rules,
}
