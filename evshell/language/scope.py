"""What the names in a text stand for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from evshell.language import limits
from evshell.language.expressions import Call, Expression
from evshell.language.propositions import Compare, Join, Proposition, Relation
from evshell.language.reporter import Abandoned, Reporter
from evshell.language.syntax import Syntax, copies_of
from evshell.language.variables import Variable
from evshell.language.writing import quote
from evshell.words import by_fold, did_you_mean, fold, listed, shown

Term = Proposition | Expression


class Scope:
    def __init__(
        self,
        report: Reporter,
        variables: Mapping[str, Variable],
        lets: Mapping[str, Term],
        declared: Iterable[str] = (),
    ) -> None:
        """A name in `declared` that has no meaning is one whose declaration had an error."""
        self.report, self.variables, self.lets = report, variables, lets
        self.excused: set[str] = set()  # words that a statement with a syntax error may declare
        self._declared = dict.fromkeys(declared)
        # In a query, though never in a file, a label may stand for a name.
        self.other_names: Callable[[str], Sequence[str]] = lambda _: ()
        self.labels: dict[str, str] = {}  # of lets
        self._sizes: dict[str, int] = {}
        self._expanded = 0

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        return by_fold({**self._declared, **self.variables, **self.lets})

    def find(self, syntax: Syntax) -> str | None:
        """The declared spelling of a name. In a copy of a file, its own names come first."""
        copies = copies_of(syntax)
        for depth in range(len(copies), 0, -1):
            if own := self._spelling(".".join((*copies[:depth], syntax.text))):
                return own
        return self._spelling(syntax.text)

    def _spelling(self, name: str) -> str | None:
        if name in self.variables or name in self.lets or name in self._declared:
            return name
        matches = self._folded.get(fold(name)) or self.other_names(name)
        return matches[0] if len(matches) == 1 else None

    def variable(self, syntax: Syntax) -> Variable | None:
        """The variable, if this is just the name of one."""
        name = self.find(syntax) if syntax.type in ("NAME", "STRING") else None
        return None if name is None else self.variables.get(name)

    def resolve(self, syntax: Syntax) -> Variable | Term:
        name = self.find(syntax)
        if name is None and fold(syntax.text) not in self.excused:
            message = f"{shown(syntax.text)} is not declared"
            self.report.fail(syntax, "unknown-name", message, self._hint(syntax.text))
        if name is not None and name in self.variables:
            return self.variables[name]
        if name is None or name not in self.lets:
            raise Abandoned
        if name not in self._sizes:
            self._sizes[name] = measure(self.lets[name])[0]
        self.count_copies(syntax, self._sizes[name] - 1)
        return self.lets[name]

    def count_copies(self, at: Syntax, terms: int) -> None:
        """Bound the growth from short text that stands for much."""
        self._expanded += terms
        if self._expanded > limits.ALL_LET_SIZES:
            limit = f"{limits.ALL_LET_SIZES:,}"
            self.report.refuse(at, f"written out in full, this passes the limit of {limit} terms")

    def _hint(self, name: str) -> str:
        if matches := self._folded.get(fold(name)):
            return f"it could be any of {listed(matches)}"
        for variable in self.variables.values():
            if name in variable.values:
                return f"did you mean {shown(f'{quote(variable.name)} is {quote(name)}')}?"
        names = (names[0] for names in self._folded.values())
        return did_you_mean(name, names) or "declare it with `frame`, `input`, `number` or `let`"


def measure(term: Term) -> tuple[int, int]:
    """Its size and its depth."""
    size = depth = 0
    level: list[Term] = [term]
    while level:
        size, depth = size + len(level), depth + 1
        below: list[Term] = []
        for item in level:
            if isinstance(item, Join):
                below += item.parts
            elif isinstance(item, Call):
                below += item.arguments
            elif isinstance(item, (Compare, Relation)):
                below += (item.left, item.right)
        level = below
    return size, depth
