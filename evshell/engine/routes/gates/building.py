"""Building a circuit's decision diagram, gate by gate: Rauzy (1993), New algorithms for fault
trees analysis.

Its size cannot be foreseen, and depends on the order of the bits. So each try has a cap on nodes.
The likeliest order is tried alone, then all under a small cap, and then under larger ones, with
those that came furthest first.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial, reduce
from importlib.util import find_spec
from threading import Thread
from typing import Any, TypeVar

from evshell.engine import limits
from evshell.engine.options import Options
from evshell.engine.routes.gates.managers import Native, Nodes, Plain
from evshell.engine.routes.gates.modules import Modules
from evshell.engine.routes.gates.orders import orders
from evshell.engine.routes.gates.translation import Translation
from evshell.engine.routes.route import Job, Unsuited

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Built:
    nodes: Nodes
    order: list[int]  # the circuit's node at each level
    modules: dict[int, int]  # the edge to each module's own diagram
    surviving: int
    figures: list[int]  # where each asked set is certain, and possible; then so for its opposite


@dataclass(frozen=True, slots=True)
class _Request:
    """Equal for equal circuits of one knowledge base, whatever their weights."""

    structure: Hashable
    work: float
    translated: Translation = field(compare=False)
    options: Options = field(compare=False)


def build(translated: Translation, job: Job) -> Built:
    circuit, work = translated.circuit, min(job.most_work * job.cases, limits.FULL_WORK)
    lists = circuit.gates, circuit.tied.items(), translated.asked, translated.free
    structure = translated.first_gate, translated.required, *map(tuple, lists)
    if built := _build(_Request(structure, work, translated, job.options)):
        return built
    raise Unsuited("the decision diagram of its gates grows too large")


@lru_cache(maxsize=limits.KEPT_DIAGRAMS)
def _build(request: _Request) -> Built | None:
    translated = request.translated
    modules = Modules(translated.circuit, [translated.required, *translated.asked])
    ways = orders(modules)
    reached, failures = [0] * len(ways), [0] * len(ways)
    for kind, most, tries in _rounds(request.work, modules):
        promising = sorted(range(len(ways)), key=lambda i: (-reached[i], failures[i]))
        for i in promising[:tries] if tries > 1 else [0]:
            builder = _Builder(kind, most, modules, ways[i]())
            with suppress(MemoryError, RecursionError):
                for done in builder.gates():
                    reached[i] = done
                    if most * limits.NODE_WORK > limits.REPORTED_WORK:
                        share = done / len(modules.gates)
                        request.options.report("building a decision diagram", share)
                return builder.run(partial(builder.finish, translated))
            failures[i] += 1
            del builder  # before the next takes its memory
    return None


def _rounds(work: float, modules: Modules) -> Iterator[tuple[type[Plain | Native], int, int]]:
    """Who builds, under what cap, and how many of the orders."""
    yield Plain, limits.TINY_DIAGRAM, 1
    kind = Native if find_spec("oxidd") and modules.depth() <= limits.DEEPEST_DIAGRAM else Plain
    affordable = int(work / (limits.NODE_WORK if kind is Native else limits.PLAIN_STEP_WORK))
    for most, tries in limits.DIAGRAM_ROUNDS:
        if affordable > limits.TINY_DIAGRAM:
            yield kind, min(most, affordable), tries
        if most >= affordable and tries > 1:
            return


class _Builder:
    def __init__(
        self, kind: type[Plain | Native], most: int, modules: Modules, order: list[int]
    ) -> None:
        self.manager: Any = kind(len(order), most)
        self.modules, self.order = modules, order
        self.levels = {node: level for level, node in enumerate(order)}
        self.slow = kind is Native and most * limits.NODE_WORK > limits.REPORTED_WORK
        self.built = {0: self.manager.on}

    def signal(self, signal: int) -> Any:
        node = signal >> 1
        f = self.manager.bit(self.levels[node]) if node in self.levels else self.built[node]
        return self.manager.negate(f) if signal & 1 else f

    def gates(self) -> Iterator[int]:
        """Builds each, and says how many are done."""
        # Counting the nodes takes a step for each level.
        manager, every = self.manager, 1 + len(self.order) // 1000
        for done, node in enumerate(self.modules.upwards[:-1]):
            needed, signals = self.modules.gates[node]
            if not signals:
                continue
            self.built[node] = self.run(partial(self._gate, needed, signals))
            if done % every == 0:
                manager.check()
            yield done

    def _gate(self, needed: int, signals: tuple[int, ...]) -> Any:
        # From the last level up, each part is put on top of the others and copies none.
        parts = sorted(map(self.signal, signals), key=self.manager.level, reverse=True)
        whole = needed == len(parts)
        return reduce(self.manager.both, parts) if whole else self._count(needed, parts)

    def run(self, work: Callable[[], T]) -> T:
        """Where OxiDD may take long, it does so on another thread, so that Ctrl-C is heard."""
        if not self.slow:
            return work()
        from concurrent.futures import Future

        outcome: Future[T] = Future()

        def settle() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error.with_traceback(None))

        # A pool's thread would keep the program from ending. Windows hears only between waits.
        thread = Thread(target=settle, daemon=True)
        thread.start()
        while thread.is_alive():
            thread.join(0.1)
        try:
            return outcome.result()
        finally:
            outcome = Future()  # or else the error and its traceback would keep the diagram

    def _count(self, needed: int, parts: list[Any]) -> Any:
        both, negate, on = self.manager.both, self.manager.negate, self.manager.on
        reached = [on] + [negate(on)] * needed  # that so many of the parts so far are on
        for done, part in enumerate(parts, 1):
            for n in range(min(done, needed), max(0, needed - len(parts) + done - 1), -1):
                reached[n] = negate(both(negate(reached[n]), negate(both(part, reached[n - 1]))))
        return reached[needed]

    def finish(self, translated: Translation) -> Built:
        """A set is possible if some world that the rules allow is in it, and certain if all are."""
        manager, required = self.manager, self.signal(translated.required)
        free = {self.levels[bit >> 1] for bit in translated.free if bit >> 1 in self.levels}

        def possible(signal: int) -> Any:
            f = manager.both(required, self.signal(signal))
            return manager.exists(f, free) if free else f

        roots = [possible(0)]
        for signal in translated.asked:
            inside, outside = possible(signal), possible(signal ^ 1)
            for own, opposite in (inside, outside), (outside, inside):
                roots += [manager.both(roots[0], manager.negate(opposite)), own]
        manager.check()
        inner = [node for node in self.order if node in self.built]
        nodes = manager.export([*(self.built[node] for node in inner), *roots])
        surviving, *figures = nodes.roots[len(inner) :]
        return Built(
            nodes, self.order, dict(zip(inner, nodes.roots, strict=False)), surviving, figures
        )
