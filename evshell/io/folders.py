"""Writing a folder of files again and again, such as a site, and sparing what others add."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from evshell.errors import Error, option
from evshell.io.files import AnyPath, WouldReplace, atomic_output, cause_of, checked_name

CONTENTS = ".evshell-site.json"  # what was written to a folder, so that it can be told apart
_CONTENTS_FORMAT = 1


def write_folder(folder: AnyPath, files: Mapping[str, bytes], *, replace: bool = False) -> None:
    """Write `files` in order, then remove what only an earlier call wrote.

    Files that someone has added stay. If one that they have added or edited is in the way, nothing
    is written, unless `replace`.
    """
    root = Path(checked_name(folder))
    if root.exists() and not root.is_dir():
        raise Error(f"cannot write {folder}: it is a file, not a folder")
    try:
        _write_folder(root, files, replace)
    except OSError as error:
        raise Error(f"cannot write {error.filename or folder}: {cause_of(error)}") from None


def _write_folder(root: Path, files: Mapping[str, bytes], replace: bool) -> None:
    earlier = _read_contents(root)
    new = {name: sha256(data).hexdigest() for name, data in files.items()}
    present = {
        name: sha256((root / name).read_bytes()).hexdigest()
        for name in [*earlier, *new]
        if (root / name).exists()
    }
    ours = {name: digest for name, digest in present.items() if digest in earlier.get(name, ())}
    changed = [name for name in new if present.get(name) != new[name]]
    for name in changed:
        if name in present and name not in ours and not replace:
            raise WouldReplace(
                f"{root / name} already exists and may hold someone's own work; "
                f"choose another folder, or give {option('--replace', 'replace=True')}"
            )

    # Until the end, both the old and the new are on record, so an interrupted call can be repeated.
    both = {name: [d[name] for d in (ours, new) if name in d] for name in ours | new}
    _write_contents(root, both)
    for name in changed:
        _write(root / name, files[name])
    for name in ours.keys() - new.keys():
        (root / name).unlink()
        if not any((root / name).parent.iterdir()):
            (root / name).parent.rmdir()
    _write_contents(root, {name: [digest] for name, digest in new.items()})


def _read_contents(root: Path) -> dict[str, list[str]]:
    """The digests that each file may have, if it is as evshell left it."""
    path = root / CONTENTS
    if not path.exists():
        return {}
    try:
        contents = json.loads(path.read_bytes())
        if contents["format"] != _CONTENTS_FORMAT:
            raise Error(f"{root} was published by a later evshell; upgrade, or choose another")
        return {
            name: list(digests)
            for name, digests in contents["files"].items()
            if (root / name).resolve().is_relative_to(root.resolve())
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Error(f"{path} is damaged; delete it, and publish again") from None


def _write_contents(root: Path, digests: Mapping[str, list[str]]) -> None:
    contents = {"format": _CONTENTS_FORMAT, "files": digests}
    _write(root / CONTENTS, json.dumps(contents, indent=1).encode())


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(path, replace=True, precious=True) as temporary:
        temporary.write_bytes(data)
