"""The folder that a run writes to. All of its files change together, or none does."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from evshell.errors import Error
from evshell.io.files import atomic_output, cause_of


class Folder:
    def __init__(self, path: Path, inputs: Sequence[str]) -> None:
        self.path, self._inputs = path, inputs
        self._drafts: dict[str, Path] = {}
        self._stale: set[str] = set()
        self._renames = ExitStack()

    def draft(self, name: str) -> Path:
        """Where to write a file, which takes its name when the run is complete."""
        self._drafts[name] = self._renames.enter_context(
            atomic_output(self.path / name, self._inputs)
        )
        return self._drafts[name]

    def current(self, name: str) -> Path:
        return self._drafts.get(name) or self.path / name

    def write(self, name: str, data: bytes) -> None:
        """Fill a draft."""
        try:
            self._drafts[name].write_bytes(data)
        except OSError as error:  # or the last draft made would get the blame
            raise Error(f"cannot write {self.path / name}: {cause_of(error)}") from None

    def outdate(self, name: str) -> None:
        """Remove a file when the run is complete, unless the run reads it."""
        self._stale.add(name)

    @contextmanager
    def changing(self) -> Iterator[None]:
        with _made(self.path), self._renames:
            yield
            # Ctrl-C reaches only the main thread, so it cannot leave old and new side by side.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(self._complete).result()

    def _complete(self) -> None:
        self._renames.pop_all().close()
        self._drafts.clear()
        read = set(map(os.path.realpath, self._inputs))
        for path in (self.path / name for name in self._stale):
            if os.path.realpath(path) not in read:
                with suppress(OSError):
                    path.unlink()


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """Made if need be, and taken away again if the work fails."""
    new = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if folder.is_file() else cause_of(error)
        raise Error(f"cannot make the folder {folder}: {cause}") from None
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for each in new:
                each.rmdir()
        raise
