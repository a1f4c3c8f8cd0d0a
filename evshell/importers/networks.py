"""A Bayesian network as priors and full tables of rules."""

from evshell.importers import drafting
from evshell.importers.bif import Network
from evshell.importers.drafting import Written, among, figure
from evshell.language.writing import quote, quote_text, quote_value


def write_network(network: Network, origin: str) -> Written:
    heading = drafting.comment(
        f"Imported from {origin}. These are a Bayesian network's tables: use `--mode bayes`."
    )
    if network.title not in ("", "unknown"):
        heading.append(f"title {quote_text(network.title)}")
    frames = [
        drafting.declaration("frame", name, states, ask=f"{name}?")
        for name, states in network.states.items()
    ]
    tables = [_table(network, name) for name in network.states]
    query = drafting.flowed("query ", list(map(quote, network.states)))
    return Written(drafting.document(heading, frames, *tables, [query]))


def _table(network: Network, name: str) -> list[str]:
    states, parents, table = network.states[name], network.parents[name], network.tables[name]
    if not parents:
        items = [f"{quote_value(s)}: {figure(p)}" for s, p in zip(states, table[()], strict=True)]
        return [drafting.flowed(f"prior {quote(name)} = {{", items, "}")]
    return [
        drafting.rule(
            "",
            " and ".join(among(p, [state]) for p, state in zip(parents, key, strict=True)),
            [(among(name, [state]), p) for state, p in zip(states, row, strict=True) if p],
        )
        for key, row in table.items()
    ]
