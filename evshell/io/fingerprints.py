"""Which files evshell wrote, so that its own output can be told from someone's work.

The store is a folder of empty files, each named by the digest of one output. It holds no names
and no contents, needs no lock, and may be deleted. If it fails, outputs count as someone's work.
"""

import os
from contextlib import suppress
from pathlib import Path

VERSION = 1
MOST_KEPT = 4_000
_HASHED_BYTES = 1 << 23


def remember(path: Path) -> None:
    with suppress(OSError, RuntimeError):  # there may be no home folder
        entry = _entry(path)
        entry.parent.mkdir(0o700, parents=True, exist_ok=True)
        entry.touch()
        if len(os.listdir(entry.parent)) > MOST_KEPT:
            by_age = sorted(entry.parent.iterdir(), key=os.path.getmtime)
            for old in by_age[: MOST_KEPT // 4]:
                old.unlink()


def is_remembered(path: Path) -> bool:
    with suppress(OSError, RuntimeError):
        return _entry(path).exists()
    return False


def state_folder() -> Path:
    """Where evshell keeps what it remembers between runs."""
    from platformdirs import user_state_path

    return Path(os.environ.get("EVSHELL_STATE") or user_state_path("evshell", appauthor=False))


def _entry(path: Path) -> Path:
    from hashlib import sha256

    status = path.stat()
    is_large = status.st_size > _HASHED_BYTES
    # Reading a large file is slow, and any edit changes its time.
    digest = sha256(
        b"%d %d" % (status.st_size, status.st_mtime_ns) if is_large else path.read_bytes()
    )
    return state_folder() / f"written-v{VERSION}" / digest.hexdigest()
