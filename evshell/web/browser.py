"""What `static/engine.js` calls, inside Pyodide."""

import json
from collections.abc import Callable

from evshell.web.messages import Request
from evshell.web.site import Settings, responder


def start(rules: str, hosting: str) -> Callable[[str], str]:
    """Gives a function from the body of a request to that of its reply."""
    respond = responder(Settings(rules=rules, hosting=json.loads(hosting)))
    return lambda body: respond(Request("POST", "", body)).body
