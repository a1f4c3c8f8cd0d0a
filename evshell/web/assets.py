"""The files that pages load. Their folder is named after them, so no cache can mix versions."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from evshell.render.html import stylesheet

STATIC = Path(__file__).parent / "static"
MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def page_assets() -> dict[str, bytes]:
    names = "page.css", "page.js", "python.js", "icon.svg"
    own = {name: (STATIC / name).read_bytes() for name in names}
    return own | {"page.css": stylesheet("document").encode() + own["page.css"]}


def in_folder(prefix: str, files: Mapping[str, bytes]) -> tuple[str, dict[str, bytes]]:
    """The folder's name, and the files by their paths in it."""
    folder = f"{prefix}-{digest_of(files)}"
    return folder, {f"{folder}/{name}": data for name, data in files.items()}


def digest_of(files: Mapping[str, bytes]) -> str:
    digest = sha256()
    for name in sorted(files):
        digest.update(name.encode() + sha256(files[name]).digest())
    return digest.hexdigest()[:10]
