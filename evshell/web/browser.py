"""What `static/engine.js` calls, inside Pyodide."""

import json
from collections.abc import Callable

from evshell.web.messages import Request
from evshell.web.site import Settings, Site


def start(rules: str, hosting: str) -> Callable[[str], str]:
    """Gives a function from a form's fields to the next page."""
    site = Site.of(Settings(rules=rules, hosting=json.loads(hosting)))
    return lambda form: site.respond(Request("POST", "", form)).body
