"""The site as an ASGI application: it guards the door, and workers do the rest."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from starlette import requests, responses
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import Route

from evshell.api.history import History
from evshell.api.knowledge_base import KnowledgeBase
from evshell.api.publishing import AnyPath, pack
from evshell.errors import Error
from evshell.web import guards, openapi
from evshell.web.assets import MEDIA_TYPES, in_folder, page_assets
from evshell.web.json_api import DIAGNOSIS
from evshell.web.layout import Hosting
from evshell.web.messages import Request, Response, error_response, json_response
from evshell.web.site import Settings, Site
from evshell.web.workers import Broken, Busy, TooCostly, Workers

MOST_BYTES = 1 << 20  # of a request's body
SECONDS = 10.0  # of work on one request
WORKERS = 4
_SHORTEST_TOKEN = 16


class Application:
    """What any of evshell's sites needs of a server."""

    most_bytes = MOST_BYTES

    def __init__(self, assets: dict[str, bytes], workers: Workers, hosts: Sequence[str]) -> None:
        self.assets, self.workers = assets, workers
        self.names = set(map(guards.host_name, [hosts] if isinstance(hosts, str) else hosts))

    def asgi(self) -> Starlette:
        methods = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
        return Starlette(
            routes=[Route("/{path:path}", self.handle, methods=methods)],
            middleware=[Middleware(GZipMiddleware, minimum_size=4096, compresslevel=1)],
            lifespan=self.lifespan,
        )

    @asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        self.workers.start()
        try:
            yield
        finally:
            self.workers.close()

    async def handle(self, request: requests.Request) -> responses.Response:
        path = request.path_params["path"]
        if path in self.assets:  # its folder is named after its contents
            forever = {**guards.HEADERS, "Cache-Control": "max-age=31536000, immutable"}
            media_type = MEDIA_TYPES[path.rpartition(".")[2]]
            return responses.Response(self.assets[path], 200, forever, media_type)
        reply = self.refusal(request, path) or await self._reply(request, path)
        return responses.Response(reply.body, reply.status, guards.HEADERS, reply.media_type)

    def refusal(self, request: requests.Request, path: str) -> Response | None:
        headers = request.headers
        if not guards.is_known_host(headers, self.names):
            how = "its owner can add it with --allow-host, or with hosts= in Python"
            return error_response(f"this server does not go by that name; {how}", 400)
        if request.method not in ("GET", "HEAD") and guards.is_from_elsewhere(headers, self.names):
            return error_response("requests from the pages of other sites are refused", 403)
        return None

    async def _reply(self, request: requests.Request, path: str) -> Response:
        try:
            body = await _body_of(request, self.most_bytes)
        except UnicodeError:
            return error_response("the body is not text in UTF-8")
        except requests.ClientDisconnect:
            return error_response("the body was cut short")
        if body is None:
            return error_response(f"the body is past the limit of {self.most_bytes:,} bytes", 413)
        method = "GET" if request.method == "HEAD" else request.method
        return await run_in_threadpool(self.work, Request(method, path, body))

    def work(self, request: Request) -> Response:
        try:
            return self.workers.respond(request)
        except TooCostly:
            reason = f"this case needs more than the limit of {self.workers.seconds:g} seconds"
            return self.refuse(request, 422, reason)
        except Busy:
            return self.refuse(request, 503, "the server is busy; try again shortly")
        except Broken:
            return self.refuse(request, 500, "evshell failed on this request")

    def refuse(self, request: Request, status: int, reason: str) -> Response:
        return error_response(reason, status)


class ConsultationApplication(Application):
    def __init__(
        self,
        kb: KnowledgeBase,
        history: AnyPath | None = None,
        token: str | None = None,
        hosts: Sequence[str] = (),
        workers: int = WORKERS,
        time_limit: float = SECONDS,
    ) -> None:
        if workers < 1 or not 0 < time_limit <= 3600:
            raise Error("a server needs a worker, and a time limit above 0 and up to 3,600 seconds")
        if token and len(token) < _SHORTEST_TOKEN:
            raise Error(f"a token of fewer than {_SHORTEST_TOKEN} characters could be guessed")
        folder, assets = in_folder("app", page_assets())
        settings = Settings(rules=pack(kb), hosting=Hosting(assets=folder))
        store = None if history is None else History(history, create=True)
        if store:
            settings["history"] = str(store.path)
        self.site = Site(kb, settings["hosting"], store)
        self.token = token
        super().__init__(assets, Workers(settings, workers, time_limit), hosts)

    def refusal(self, request: requests.Request, path: str) -> Response | None:
        if refused := super().refusal(request, path):
            return refused
        if DIAGNOSIS.fullmatch(path) and not guards.has_token(request.headers, self.token):
            how = "send the server's EVSHELL_TOKEN as `Authorization: Bearer TOKEN`"
            return error_response(f"only the owner may add a diagnosis; {how}", 403)
        return None

    def work(self, request: Request) -> Response:
        if request.path == "api/openapi.json":
            return json_response(openapi.description(self.site.kb, history=bool(self.site.history)))
        return super().work(request)

    def refuse(self, request: Request, status: int, reason: str) -> Response:
        return self.site.refuse(request, status, reason)


async def _body_of(request: requests.Request, most_bytes: int) -> str | None:
    """None as soon as it is known to be too large."""
    if int(request.headers.get("content-length", 0)) > most_bytes:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            return None
    return body.decode("utf-8-sig")
