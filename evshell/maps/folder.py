"""The folder that a run writes to. All of its files change together, or none does."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

from evshell.errors import Error
from evshell.io import fingerprints
from evshell.io.files import atomic_output, cause_of


class Folder:
    """Unless `replace`, only evshell's own unedited files give way. `inputs` never do."""

    def __init__(self, path: Path, inputs: Sequence[str], replace: bool) -> None:
        self.path, self._inputs, self._replace = path, inputs, replace
        self._drafts: dict[str, Path] = {}
        self._stale: list[Path] = []
        self._replaced: list[Path] = []
        self._renames = ExitStack()

    def draft(self, name: str) -> Path:
        """Where to write a file, which takes its name when the run is complete."""
        output = atomic_output(self.path / name, self._inputs, replace=self._replace)
        self._drafts[name] = self._renames.enter_context(output)
        if (self.path / name).exists():
            self._replaced.append(self.path / name)
            self._stale.append(self.path / f"{name}.ovr")  # a GIS's overviews of the old figures
        return self._drafts[name]

    def current(self, name: str) -> Path:
        return self._drafts.get(name) or self.path / name

    def write(self, name: str, data: bytes) -> None:
        """Fill a draft."""
        try:
            self._drafts[name].write_bytes(data)
        except OSError as error:  # or the last draft made would get the blame
            raise Error(f"cannot write {self.path / name}: {cause_of(error)}") from None

    def is_edited(self, name: str) -> bool:
        """Whether a file of this name is there, and is not evshell's own as it was written."""
        return (self.path / name).exists() and not fingerprints.is_remembered(self.path / name)

    def outdate(self, name: str) -> None:
        """Remove an earlier run's file when this one is complete, unless someone has edited it."""
        if fingerprints.is_remembered(self.path / name):
            self._stale.append(self.path / name)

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
        for path in self._stale:
            if os.path.realpath(path) not in read:
                with suppress(OSError):
                    path.unlink()
        for path in self._replaced:
            with suppress(OSError, Error, ElementTree.ParseError):
                _forget_statistics(Path(f"{path}.aux.xml"))


def _forget_statistics(sidecar: Path) -> None:
    """They describe the old figures. Colours and notes that someone keeps there stay."""
    root = ElementTree.parse(sidecar).getroot()
    for parent in reversed(list(root.iter())):  # children first, so that emptied parents go too
        for child in list(parent):
            is_emptied = child.tag in ("Metadata", "PAMRasterBand") and not len(child)
            is_statistic = child.get("key", "").startswith("STATISTICS_")
            if is_emptied or is_statistic or child.tag == "Histograms":
                parent.remove(child)
    if len(root):
        with atomic_output(sidecar, replace=True, precious=True) as draft:
            draft.write_bytes(ElementTree.tostring(root))
    else:
        sidecar.unlink()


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
