"""The site as a folder of static files, with the engine running in the visitor's browser."""

import json
from collections.abc import Callable
from typing import NamedTuple

from evshell.api.knowledge_base import KnowledgeBase
from evshell.api.publishing import AnyPath, pack, write_folder
from evshell.errors import Error, option
from evshell.translation import language
from evshell.web import runtime
from evshell.web.assets import STATIC, digest_of, in_folder, page_assets
from evshell.web.layout import Hosting, title_of
from evshell.web.messages import Request
from evshell.web.site import Site


def publish(
    kb: KnowledgeBase | None,
    folder: AnyPath,
    *,
    workbench: bool = False,
    replace: bool = False,
    progress: Callable[[str], object] = lambda _: None,
) -> int:
    """Write a site for any static host, starting at `index.html`, and return its size in bytes.

    With `workbench`, it is the editor and the lessons, which open on `kb` if there is one.
    The first call fetches Pyodide with npm and NumPy with pip, and tells `progress` so.
    """
    if workbench:
        site = _workbench(kb)
    elif kb is None:
        raise Error(f"name a knowledge base, or give {option('--workbench', 'workbench=True')}")
    else:
        site = _consultation(kb)
    files = _site_files(site, progress)
    write_folder(folder, files, replace=replace)
    return sum(map(len, files.values()))


class _Contents(NamedTuple):
    title: str
    rules: str
    assets: dict[str, bytes]
    first_page: Callable[[Hosting], str]


def _consultation(kb: KnowledgeBase) -> _Contents:
    def first_page(hosting: Hosting) -> str:
        return Site(kb, hosting).respond(Request("GET", "")).body

    with language(kb.language):
        return _Contents(title_of(kb), pack(kb), page_assets(), first_page)


def _workbench(kb: KnowledgeBase | None) -> _Contents:
    from evshell.api.editing import rule_text
    from evshell.web.workbench import page, site

    opening = rule_text(kb) if kb else None

    def first_page(hosting: Hosting) -> str:
        return page.page({**hosting, "module": site.__name__}, opening)

    return _Contents(page.TITLE, "", page.assets(), first_page)


def _site_files(site: _Contents, progress: Callable[[str], object]) -> dict[str, bytes]:
    """In an order that leaves the site working at every moment while they are written."""
    own = {
        "rules.txt": site.rules.encode(),
        "evshell.zip": runtime.own_code(),
        "engine.js": (STATIC / "engine.js").read_bytes(),
        "manifest.json": _manifest(site.title),
    }
    runtime_folder, files = in_folder("runtime", runtime.runtime_files(progress))
    app_folder, app_files = in_folder("app", site.assets | own)
    files |= app_files

    first = site.first_page(Hosting(assets=app_folder, runtime=runtime_folder))
    index = {"index.html": first.encode()}
    # A browser installs the service worker afresh whenever its text changes.
    offline = {"version": digest_of(files | index), "files": list(files)}
    script = (STATIC / "offline.js").read_text(encoding="utf-8")
    script = script.replace('{ version: "", files: [""] }', json.dumps(offline))
    return files | index | {"offline.js": script.encode()}


def _manifest(name: str) -> bytes:
    """Lets a phone keep the site on its home screen."""
    icon = {"src": "icon.svg", "sizes": "any", "type": "image/svg+xml"}
    manifest = {"name": name, "start_url": "../", "scope": "../", "display": "standalone"}
    return json.dumps({**manifest, "icons": [icon]}).encode()
