"""Python for a browser: Pyodide and NumPy, fetched once, and the rest as it is installed here."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from evshell.errors import Error

# These go together: NumPy's wheel is built for this Pyodide's Python and platform.
PYODIDE, NUMPY, PYTHON, PLATFORM = "314.0.8", "2.6.0", "3.14", "pyemscripten_2026_0_wasm32"
# What the pages import besides NumPy. Each must work with no compiled part.
LIBRARIES = ("click", "lark", "networkx", "polib", "pygments", "charset_normalizer", "wcwidth")

_PYODIDE_FILE = f"pyodide-{PYODIDE}.tgz"
_NUMPY_FILE = f"numpy-{NUMPY}-*-{PLATFORM}.whl"
# Some hosts do not know that `.mjs` is script, and browsers then refuse it.
_PYODIDE_PARTS = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "pyodide-lock.json": "pyodide-lock.json",
    "python_stdlib.zip": "python_stdlib.zip",
}
_UNUSED = re.compile(r"(^|/)(tests|f2py|include|__pycache__|_examples)/|\.(pyi|pxd|a)$|^\.\./")
_OTHER_LANGUAGES = re.compile(r"pygments/(lexers|styles|formatters)/(?!__init__|_mapping)")
_PACKAGE = Path(__file__).parent.parent
_LONGEST_FETCH = 900  # seconds
_NOTICE = f"""This folder holds Pyodide {PYODIDE}, under the Mozilla Public License 2.0, whose
source is published by the Pyodide project, and Python, under the PSF License. The licences of the
Python libraries are inside libraries.zip.
"""


def runtime_files(say: Callable[[str], object]) -> dict[str, bytes]:
    """What changes only when evshell or its libraries are upgraded."""
    pyodide = _fetched(_PYODIDE_FILE, "Pyodide", _npm_command, say)
    numpy = _fetched(_NUMPY_FILE, "NumPy for Pyodide", _pip_command, say)
    try:
        with tarfile.open(pyodide) as archive, zipfile.ZipFile(numpy) as wheel:
            files = {new: _member(archive, f"package/{old}") for old, new in _PYODIDE_PARTS.items()}
            libraries = [(n, wheel.read(n)) for n in wheel.namelist() if not _UNUSED.search(n)]
    except (tarfile.TarError, zipfile.BadZipFile, KeyError, EOFError, OSError):
        raise Error(f"a file in {pyodide.parent} is damaged; delete it, and try again") from None
    for name in LIBRARIES:
        libraries += _installed(name)
    return files | {"libraries.zip": _zipped(libraries), "NOTICE.txt": _NOTICE.encode()}


def own_code() -> bytes:
    paths = (path for path in sorted(_PACKAGE.rglob("*")) if path.is_file())
    named = {path.relative_to(_PACKAGE.parent).as_posix(): path for path in paths}
    return _zipped((name, path.read_bytes()) for name, path in named.items() if _is_used(name))


def _is_used(name: str) -> bool:
    is_unused = _UNUSED.search(name) or _OTHER_LANGUAGES.match(name)
    return not is_unused and not name.endswith((".so", ".pyd"))


def _installed(name: str) -> Iterator[tuple[str, bytes]]:
    for file in distribution(name).files or ():
        is_record = file.parts[0].endswith(".dist-info")  # which may name folders of this machine
        if _is_used(file.as_posix()) and (not is_record or "licen" in file.as_posix().lower()):
            yield file.as_posix(), file.read_binary()


def _member(archive: tarfile.TarFile, name: str) -> bytes:
    file = archive.extractfile(name)
    return file.read() if file else b""


def _zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """With no dates, so that the same files give the same bytes, and visitors keep their copy."""
    data = BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _npm_command() -> list[str]:
    return [shutil.which("npm") or "npm", "pack", "--ignore-scripts", f"pyodide@{PYODIDE}"]


def _pip_command() -> list[str]:
    target = ["--only-binary", ":all:", "--platform", PLATFORM, "--python-version", PYTHON]
    return [sys.executable, "-m", "pip", "download", "--no-deps", *target, f"numpy=={NUMPY}"]


def _fetched(
    pattern: str, name: str, command: Callable[[], list[str]], say: Callable[[str], object]
) -> Path:
    """From the cache, or else through the user's own client, with their mirrors and proxies."""
    cache = Path(os.environ.get("EVSHELL_CACHE") or user_cache_path("evshell", appauthor=False))
    if kept := next(cache.glob(pattern), None):
        return kept
    say(f"Fetching {name}, which is needed only once.")
    words = command()
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as folder:
            done = subprocess.run(
                words, cwd=folder, capture_output=True, text=True, timeout=_LONGEST_FETCH
            )
            if not done.returncode and (fetched := next(Path(folder).glob(pattern), None)):
                return fetched.replace(cache / fetched.name)
        cause = "\n  ".join(["it failed with:", *done.stderr.strip().splitlines()[-3:]])
    except FileNotFoundError:
        cause = "npm is not installed. It comes with Node.js."
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    by_hand = " ".join([Path(words[0]).stem, *words[1:]])
    raise Error(
        f"cannot fetch {name}: {cause}\nYou can also run this on another machine, and put the "
        f"file that it makes in {cache}:\n  {by_hand}"
    )
