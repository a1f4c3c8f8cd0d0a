"""The grammar's LALR(1) tables, in plain strings and numbers.

Lark takes a quarter of a small query's time to make them, so they are stored beside the grammar.
After changing the grammar, store them anew with `python -m evshell.language.grammar`.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

GRAMMAR = Path(__file__).parent.parent / "grammars" / "evshell.lark"
STORED = GRAMMAR.with_suffix(".json")


class Reduce(NamedTuple):
    size: int
    into: str
    kind: str  # of the node that it makes
    inlined: list[int]  # the parts that give way to their own parts, as `_name` does
    optional: bool  # whether a lone part stands for the node, as in `?name`


class Tables(NamedTuple):
    actions: list[dict[str, Any]]  # by state and symbol: the next state, or a Reduce
    starts: dict[str, int]
    ends: dict[str, int]
    terminals: dict[str, str]  # of each keyword and symbol


@cache
def tables() -> Tables:
    data = json.loads(STORED.read_bytes())
    if data["checksum"] != checksum():
        data = _made_by_lark()
    rules = [Reduce(*rule) for rule in data["rules"]]
    actions = [
        shifts | {symbol: rules[place] for symbol, place in reductions.items()}
        for shifts, reductions in data["states"]
    ]
    return Tables(actions, data["starts"], data["ends"], data["terminals"])


def checksum() -> int:
    return crc32(GRAMMAR.read_text(encoding="utf-8").encode())


def _made_by_lark() -> dict[str, Any]:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    text, goals = GRAMMAR.read_text(encoding="utf-8"), ["statement", "terms"]
    lark = Lark(text, parser="lalr", lexer="basic", start=goals, maybe_placeholders=False)
    table = lark.parse_interactive("", start="terms").parser_state.parse_conf.parse_table
    places = {rule: place for place, rule in enumerate(lark.rules)}
    states = []
    for _, row in sorted(table.states.items()):
        shifts = {str(name): to for name, (kind, to) in row.items() if kind is Shift}
        reductions = {
            str(name): places[to] for name, (kind, to) in row.items() if kind is not Shift
        }
        states.append((shifts, reductions))
    return {
        "checksum": checksum(),
        "rules": list(map(_reduction, lark.rules)),
        "states": states,
        "starts": table.start_states,
        "ends": table.end_states,
        "terminals": {each.pattern.value: str(each.name) for each in lark.terminals},
    }


def _reduction(rule: Any) -> Reduce:
    inlined = [
        i for i, part in enumerate(rule.expansion) if not part.is_term and part.name[0] == "_"
    ]
    into, optional = str(rule.origin.name), rule.options.expand1 and not rule.alias
    return Reduce(len(rule.expansion), into, str(rule.alias or into), inlined, optional)


if __name__ == "__main__":
    STORED.write_text(json.dumps(_made_by_lark(), separators=(",", ":")) + "\n", encoding="utf-8")
