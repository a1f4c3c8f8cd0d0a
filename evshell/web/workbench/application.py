"""The workbench on the user's own machine. Only this process touches the file that was opened."""

import json
import secrets
from typing import TYPE_CHECKING

from evshell.api.editing import MOST_BYTES, ChangedElsewhere, OpenFile
from evshell.api.publishing import AnyPath, version_of
from evshell.errors import Error
from evshell.web import guards
from evshell.web.application import SECONDS, Application
from evshell.web.assets import in_folder
from evshell.web.layout import Hosting
from evshell.web.messages import Request, Response, error_response, json_response
from evshell.web.site import Settings
from evshell.web.workbench import page, site
from evshell.web.workers import Workers

if TYPE_CHECKING:
    from starlette import requests

_WORKERS = 4  # the text, its completions, its figures and a lesson need not wait for each other


class WorkbenchApplication(Application):
    most_bytes = 6 * MOST_BYTES  # JSON may write a character as six

    def __init__(self, path: AnyPath | None, encoding: str | None) -> None:
        folder, assets = in_folder("app", page.assets())
        hosting = Hosting(assets=folder, module=site.__name__)
        self.secret = secrets.token_urlsafe(24)
        self.file = None if path is None else OpenFile(path, encoding)
        opening = self.file.read()[0] if self.file else None
        # It tells this file from one that an earlier run opened, whose tab may still be there.
        self.file_key = version_of(ascii(self.file and self.file.path))
        if self.file and not self.file.is_bundled:
            self.page = page.page(hosting, file_key=self.file_key)
        else:  # a bundled file is only ever copied
            self.file, self.page = None, page.page(hosting, opening)
        settings = Settings(rules="", hosting=hosting)
        super().__init__(assets, Workers(settings, _WORKERS, SECONDS), hosts=())

    def refusal(self, request: "requests.Request", path: str) -> Response | None:
        if refused := super().refusal(request, path):
            return refused
        is_page = request.method in ("GET", "HEAD") and not path
        if not is_page and not guards.has_token(request.headers, self.secret):
            how = "Open the whole address that `evshell workbench` printed, with its key."
            return error_response(how, 403)
        return None

    def work(self, request: Request) -> Response:
        match request:
            case ("GET", "", _):
                return Response(200, "text/html", self.page)
            case ("POST", "", _):
                return super().work(request)
            case ("POST", path, body) if self.file and path == f"file/{self.file_key}":
                return _use(self.file, body)
            case ("POST", path, _) if path.startswith("file/"):
                return error_response("The workbench no longer has this file open.", 404)
        return error_response("there is no such page", 404)


def _use(file: OpenFile, body: str) -> Response:
    try:
        match json.loads(body):
            case {"action": "read"}:
                rules, version = file.read()
                return json_response({**rules, "version": version})
            case {"action": "save", "text": str(text), "version": str(version)}:
                return json_response({"version": file.save(text, version)})
    except ChangedElsewhere as error:
        return json_response({"error": str(error), "changed": True}, 409)
    except (Error, ValueError, RecursionError) as error:
        return error_response(str(error))
    return error_response("the action is read, or save with a text and a version")
