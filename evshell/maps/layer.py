"""What every kind of layer offers."""

from abc import ABC, abstractmethod

from evshell.maps.grid import Grid, Values, Window


class Layer(ABC):
    """A figure for each cell of a grid. Threads may share one, and it can be pickled."""

    grid: Grid
    labels: tuple[str, ...] | None = None  # if it holds text: its figures are places in this
    has_outline = True  # it covers some places and not others, which a distance does not
    prefers_tiles = False  # it is worked out more quickly in squares than in long strips

    @abstractmethod
    def read(self, window: Window) -> Values:
        """A new array. A cell's figure does not depend on the window that it is read in."""

    def cache_needed(self, height: int, width: int) -> int:
        """Bytes of GDAL's cache that save reading twice, in windows of this shape."""
        return 0
