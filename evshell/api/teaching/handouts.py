"""Writing handouts and small tables, also for front ends, which may not reach into `io`."""

from collections.abc import Iterable, Mapping, Sequence

from evshell.io.files import AnyPath
from evshell.io.files import write_text as write_text


def write_table(
    path: AnyPath,
    columns: Mapping[str, Sequence[object]],
    inputs: Iterable[AnyPath],
    *,
    replace: bool = False,
) -> None:
    """In the format of its suffix."""
    import polars as pl

    from evshell.io.writing import Format, open_output

    form = Format.of(path)
    with open_output(path, form, list(columns), inputs, replace=replace) as write:
        write(form.packed(pl.DataFrame(dict(columns))))
