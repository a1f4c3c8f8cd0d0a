"""How often values were true, against the probability that they were given."""

from collections.abc import Mapping, Sequence

from evshell.extras import needs_extra

with needs_extra("plots", "Drawing a picture"):
    from evshell.render.plots import canvas

# The mean stated probability, the share that was true, the mean Bel and Pl, and how many values.
Band = tuple[float, float, float, float, int]


@canvas.drawing()
def calibration_svg(panels: Mapping[str, Sequence[Band]]) -> bytes:
    """One panel for each title. A larger dot holds more values."""
    picture = canvas.Canvas((3.2 * len(panels), 3.3), layout="constrained")
    for place, (title, bands) in enumerate(panels.items(), 1):
        axes = picture.add_subplot(1, len(panels), place, title=title, aspect=1)
        axes.plot([0, 1], [0, 1], "--", color=canvas.FAINT, lw=1)
        most = max((count for *_, count in bands), default=1)
        for stated, observed, low, high, count in bands:
            axes.hlines(observed, low, high, color=canvas.POSSIBLE, lw=3, zorder=1)
            size = 4 + 9 * (count / most) ** 0.5
            axes.plot(stated, observed, "o", color=canvas.BELIEVED, ms=size, clip_on=False)
        axes.set(xlim=(0, 1), xlabel="stated probability")
        axes.set(ylim=(0, 1), ylabel="share that was true")
        canvas.keep_spines(axes, "bottom", "left")
    return canvas.picture_bytes(picture, "svg")
