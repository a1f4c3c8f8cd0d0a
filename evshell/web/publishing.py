"""The site as a folder of static files, with the engine running in the visitor's browser."""

import json
from collections.abc import Callable

from evshell.api.knowledge_base import KnowledgeBase
from evshell.api.publishing import AnyPath, pack, write_folder
from evshell.render.translation import language
from evshell.web import runtime
from evshell.web.assets import STATIC, digest_of, in_folder, page_assets
from evshell.web.layout import Hosting, title_of
from evshell.web.messages import Request
from evshell.web.site import Site


def publish(
    kb: KnowledgeBase,
    folder: AnyPath,
    *,
    replace: bool = False,
    progress: Callable[[str], object] = lambda _: None,
) -> int:
    """Write a site for any static host, starting at `index.html`, and return its size in bytes.

    The first call fetches Pyodide with npm and NumPy with pip, and tells `progress` so.
    """
    files = site_files(kb, progress)
    write_folder(folder, files, replace=replace)
    return sum(map(len, files.values()))


def site_files(kb: KnowledgeBase, progress: Callable[[str], object]) -> dict[str, bytes]:
    """In an order that leaves the site working at every moment while they are written."""
    own = {
        "rules.txt": pack(kb).encode(),
        "evshell.zip": runtime.own_code(),
        "engine.js": (STATIC / "engine.js").read_bytes(),
        "manifest.json": _manifest(kb),
    }
    runtime_folder, files = in_folder("runtime", runtime.runtime_files(progress))
    app_folder, app_files = in_folder("app", page_assets() | own)
    files |= app_files

    first = Site(kb, Hosting(assets=app_folder, runtime=runtime_folder)).respond(Request("GET", ""))
    index = {"index.html": first.body.encode()}
    # A browser installs the service worker afresh whenever its text changes.
    offline = {"version": digest_of(files | index), "files": list(files)}
    script = (STATIC / "offline.js").read_text(encoding="utf-8")
    script = script.replace('{ version: "", files: [""] }', json.dumps(offline))
    return files | index | {"offline.js": script.encode()}


def _manifest(kb: KnowledgeBase) -> bytes:
    """Lets a phone keep the site on its home screen."""
    with language(kb.language):
        name = title_of(kb)
    icon = {"src": "icon.svg", "sizes": "any", "type": "image/svg+xml"}
    manifest = {"name": name, "start_url": "../", "scope": "../", "display": "standalone"}
    return json.dumps({**manifest, "icons": [icon]}).encode()
