"""A Bayesian network as `evidence` for each root, and a `table` for each other frame."""

import gzip
import os
import zlib
from dataclasses import replace
from pathlib import Path

from evshell.errors import Error, LimitError
from evshell.importers import drafting
from evshell.importers.bif import BifNetwork, read_network
from evshell.importers.drafting import Written, among
from evshell.io import files
from evshell.language.writing import quote, quote_text, quote_value

MOST_BYTES = 16 << 20


def import_network(path: files.AnyPath, encoding: str | None) -> Written:
    notes: list[str] = []
    if Path(path).suffix.lower() == ".gz":
        text = _unzipped(path, encoding)
    else:
        text = files.read_text(path, encoding, MOST_BYTES, notes)
    written = write_network(read_network(text, os.fspath(path)), Path(path).name)
    return replace(written, remarks=tuple(notes))


def _unzipped(path: files.AnyPath, encoding: str | None) -> str:
    try:
        with gzip.open(path) as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise Error(f"cannot read {path}: {files.cause_of(error)}") from None
    if len(data) > MOST_BYTES:
        raise LimitError(f"{path} holds more than the limit of {MOST_BYTES >> 20} MB")
    with files.decoding(path, encoding):
        return data.decode(encoding or files.encoding_of(data)).removeprefix("\ufeff")


def write_network(network: BifNetwork, origin: str) -> Written:
    if _size_of_rows(network) > MOST_BYTES:
        limit = f"the limit of {MOST_BYTES >> 20} MB for a rule file"
        raise LimitError(f"written out, the tables of {origin} would pass {limit}")
    heading = drafting.comment(
        f"Imported from {origin}. This is a Bayesian network, so Bel and Pl are both the "
        "probability. A table's columns are its frame's values, in their declared order."
    )
    if network.title not in ("", "unknown"):
        heading.append(f"title {quote_text(network.title)}")
    frames = [
        drafting.declaration("frame", name, states, ask=f"{name}?")
        for name, states in network.states.items()
    ]
    tables = [(_table if network.parents[n] else _root)(network, n) for n in network.states]
    query = drafting.flowed("query ", list(map(quote, network.states)))
    return Written(drafting.document(heading, frames, *tables, [query]))


def _size_of_rows(network: BifNetwork) -> int:
    """Roughly, in characters. One `default` may stand for very many rows."""
    widths = {name: max(map(len, states)) + 2 for name, states in network.states.items()}
    return sum(
        len(rows) * (sum(map(widths.__getitem__, network.parents[name])) + 6)
        for name, rows in network.tables.items()
    )


def _root(network: BifNetwork, name: str) -> list[str]:
    chances = zip(network.states[name], network.tables[name][()], strict=True)
    # Every digit is kept, since masses that fall short of 1 would leave ignorance.
    claims = [f"{among(name, [state])} @ {chance:.15g}" for state, chance in chances if chance]
    return [drafting.flowed(f"evidence {quote(f'{name} at first')}: ", claims)]


def _table(network: BifNetwork, name: str) -> list[str]:
    parents = network.parents[name]
    written = {state: quote_value(state) for each in parents for state in network.states[each]}
    rows = {
        ", ".join(map(written.__getitem__, key)) + ":": " ".join(map("{:.12g}".format, row))
        for key, row in network.tables[name].items()
    }
    width = max(map(len, rows))
    lines = (f"  {values:{width}} {figures}" for values, figures in rows.items())
    return [f"table {quote(name)} given {', '.join(map(quote, parents))} [", *lines, "]"]
