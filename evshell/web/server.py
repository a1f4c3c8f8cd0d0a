"""Serving a knowledge base, or the workbench. Importing this needs no web library."""

import os
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypedDict, Unpack

from evshell.api.knowledge_base import KnowledgeBase
from evshell.api.publishing import AnyPath
from evshell.errors import Error, option

if TYPE_CHECKING:
    from starlette.applications import Starlette


class ServerOptions(TypedDict, total=False):
    history: AnyPath | None  # the SQLite file that finished consultations go into
    token: str | None  # what a program must show to add a confirmed diagnosis
    hosts: Sequence[str]  # the names that the site goes by, besides localhost and IP addresses
    workers: int  # processes, and so cases in hand at once
    time_limit: float  # seconds of work on one request


def web_app(kb: KnowledgeBase, **options: Unpack[ServerOptions]) -> "Starlette":
    """The pages and the JSON API, for any ASGI server or to mount in a larger application.

    The options are `history`, `token`, `hosts`, `workers` and `time_limit`.
    """
    from evshell.web.application import ConsultationApplication

    return ConsultationApplication(kb, **options).asgi()


def serve(
    kb: KnowledgeBase,
    port: int = 8000,
    host: str = "127.0.0.1",
    *,
    ready: Callable[[str], object] = print,
    **options: Unpack[ServerOptions],
) -> None:
    """Run `web_app` until Ctrl-C. `ready` is given the site's address. Port 0 is any free one."""
    names = options.get("hosts", ())
    options["hosts"] = [host, *([names] if isinstance(names, str) else names)]
    hint = option("--port or --host", "port= or host=")
    _run(lambda: web_app(kb, **options), host, port, ready, hint)


def workbench(
    path: AnyPath | None = None,
    port: int = 8001,
    *,
    encoding: str | None = None,
    ready: Callable[[str], object] = print,
) -> None:
    """Run the editor and the lessons until Ctrl-C, for this user of this machine alone.

    `path` is a rule file, which may be new or have errors, or a bundled name. `ready` is given the
    address, which holds a secret. Port 0 is any free one.
    """
    from evshell.web.workbench.application import WorkbenchApplication

    application = WorkbenchApplication(path, encoding)
    ending = f"#key={application.secret}"  # a browser sends no fragment to a log or a proxy
    hint = option("--port", "port=")
    _run(application.asgi, "127.0.0.1", port, lambda address: ready(address + ending), hint)


def _run(
    make_app: Callable[[], "Starlette"],
    host: str,
    port: int,
    ready: Callable[[str], object],
    hint: str,
) -> None:
    import uvicorn

    with _listening(host, port, hint) as listener:
        config = uvicorn.Config(
            make_app(),
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        place = f"[{host}]" if ":" in host else host
        ready(f"http://{place}:{listener.getsockname()[1]}/")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int, hint: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        cause = (os.strerror(number) if number > 0 else "there is no such address").lower()
        problem = f"cannot listen on {host}, port {port}: {cause}"
        raise Error(f"{problem}; choose another with {hint}") from None
    # Connections inherit this. Without it, a small reply waits 40 ms behind its own headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
