"""Random pieces of a knowledge base."""

import itertools
import random

from twin.model import Model
from twin.syntax import COMPARE, YES_NO, Call, Comparison, In, Join, Let, Not, Source


def letters(count):
    return tuple("abcdefghi"[:count])


def digits(count):
    return tuple(map(str, range(count)))


class Author:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.model = Model()

    def chance(self, p):
        return self.rng.random() < p

    def pick(self, options):
        return self.rng.choice(list(options))

    def some(self, options, least, most):
        options = list(options)
        count = self.rng.randint(min(least, len(options)), min(most, len(options)))
        return tuple(self.rng.sample(options, count))

    def frame(self, values, asked=0.3):
        name = f"f{len(self.model.frames)}"
        self.model.frames[name] = values
        if self.chance(asked):
            self.model.asked.append(name)
        return name

    def data(self, inputs, numbers):
        for i in range(inputs):
            self.model.inputs[f"i{i}"] = self.pick([YES_NO, YES_NO, letters(3), digits(4)])
        self.model.numbers = {f"n{i}": (0, 10) for i in range(numbers)}

    def name_sometimes(self, body):
        if not self.chance(0.12):
            return body
        self.model.lets.append(Let(f"l{len(self.model.lets)}", body))
        return self.model.lets[-1]

    def condition(self, name):
        """A single condition on a frame, input or number, in any of its spellings."""
        if name in self.model.numbers:
            return self.number_condition(name)
        values = self.model.frames.get(name) or self.model.inputs[name]
        if values[0].isdigit() and self.chance(0.4):
            if self.chance(0.3):
                low, high = sorted(self.some(values, 2, 2))
                return Comparison((low, name, high), (self.pick(["<", "<="]), "<="))
            sign = self.pick(["<", "<=", ">", ">="])
            bound = self.pick(values[1:] if sign in ("<", ">=") else values[:-1])
            return Comparison((name, bound), (sign,))
        named = self.some(values, 1, len(values) - (not self.chance(0.04)))
        spelling = self.pick(["words", "words", "words", "signs", "braces"])
        return In(name, named, self.chance(0.25), spelling)

    def number_condition(self, name):
        # Halves and whole numbers are exact as floats, so the edges are safe to test.
        low, high = sorted(self.rng.sample(range(11), 2))
        if self.chance(0.3):
            signs = self.pick(["<", "<="]), self.pick(["<", "<="])
            return Comparison((str(low), name, str(high)), signs)
        other = self.pick([*self.model.numbers, "2"])
        left = Call(self.pick("+-*"), (name, other)) if self.chance(0.3) else name
        return Comparison((left, str(self.pick([low, high]))), (self.pick(COMPARE),))

    def relation(self, frames):
        first, *rest = self.some(frames, 2, 3)
        terms = (*rest, "1") if len(rest) == 1 and self.chance(0.3) else tuple(rest)
        right = Call(self.pick(["+", "+", "-", "*", "max"]), terms) if terms[1:] else terms[0]
        return Comparison((first, right), (self.pick(["=", "=", "=", *COMPARE]),))

    def proposition(self, variables, depth):
        if depth and self.chance(0.6):
            # Drawing from one variable alone is what brings `x is a or x is b` about.
            among = [self.pick(variables)] if self.chance(0.2) else variables
            parts = (self.proposition(among, depth - 1) for _ in range(self.pick([2, 2, 3])))
            p = Join(self.pick(["and", "or"]), tuple(parts))
        else:
            numeric = sorted({v for v in variables if self.model.frames.get(v, "a")[0].isdigit()})
            related = len(numeric) > 1 and self.chance(0.15)
            p = self.relation(numeric) if related else self.condition(self.pick(variables))
        return self.name_sometimes(Not(p) if self.chance(0.15) else p)

    def shares(self, count, whole=False):
        """Decimals that sum to 1 if `whole`, or else to at most 1."""
        cuts = sorted(self.rng.randint(1, 19) * 5 for _ in range(count))
        if whole:
            cuts[-1] = 100
        if self.chance(0.06) and not (whole and count == 1):
            cuts[0] = 0
        return [f"{(b - a) / 100:g}" for a, b in itertools.pairwise([0, *cuts])]

    def computed(self):
        """An expression over the numbers that stays in 0..1."""
        x, y = self.pick(self.model.numbers), self.pick(self.model.numbers)
        ends = tuple(map(str, self.rng.sample(range(11), 2)))
        tenth = Call("/", (x, "10"))
        forms = [
            Call("ramp", (x, *ends)),
            Call("scurve", (x, *ends)),
            Call("-", ("1", tenth)),
            Call("sqrt", (tenth,)),
            Call("exp", (Call("-", ("0", tenth)),)),
            Call("log", (Call("+", ("1", tenth)),)),
            Call("min", (tenth, "0.7")),
            Call("max", (tenth, "0.3")),
            Call("/", (Call("abs", (Call("-", (x, y)),)), "10")),
        ]
        return self.name_sometimes(self.pick(forms))

    def source(self, premise, conclusions, certain=0.15):
        masses = self.shares(len(conclusions), whole=self.chance(certain))
        reliability = self.pick(["0.9", "0.5", "0.75", "0"]) if self.chance(0.15) else "1"
        if self.model.numbers and self.chance(0.25):
            scaled = self.computed()
            masses[0] = scaled if masses[0] == "1" else Call("*", (masses[0], scaled))
        elif self.model.numbers and self.chance(0.05):
            reliability = self.computed()
        elif self.model.numbers and len(masses) == 1 and self.chance(0.08):
            # Out of range wherever its guard silences it.
            x = self.pick(self.model.numbers)
            guard = Comparison((x, "4"), ("<",))
            premise = guard if premise is None else Join("and", (guard, premise))
            masses = [Call("/", (Call("-", ("4", x)), "4"))]
        self.add(premise, conclusions, [self.name_sometimes(m) for m in masses], reliability)

    def add(self, premise, conclusions, masses, reliability="1"):
        claims = tuple(zip(conclusions, masses, strict=True))
        name = f"r{len(self.model.sources)}"
        self.model.sources.append(Source(name, premise, claims, reliability))

    def data_premise(self, likelihood=0.6):
        data = [*self.model.inputs, *self.model.numbers]
        return self.proposition(data, self.pick([0, 0, 1])) if self.chance(likelihood) else None

    def prior(self, frame):
        self.model.priors[frame] = self.shares(len(self.model.frames[frame]), whole=True)

    def answer(self, values, doubtful):
        named = self.some(values, 2, 2) if self.chance(0.15) else (self.pick(values),)
        if values == YES_NO and self.chance(0.4):
            named = ("yes",)
        degree = self.pick(["0.9", "0.8", "0.65", "0.5", "0.25", "0.2", "0"])
        return " | ".join(named) + (f" @ {degree}" if doubtful else "")

    def case(self):
        model, case = self.model, {}
        # Each doubtful answer to an input doubles the twin's work.
        doubtful = self.some(model.inputs, 0, 2) + self.some(model.asked, 0, 3)
        for name in (*model.inputs, *model.numbers, *model.asked):
            if self.chance(0.35 if name in model.frames else 0.1):
                continue
            if self.chance(0.06):
                case[name] = "unknown"
            elif name in model.numbers:
                case[name] = f"{self.rng.randint(0, 20) / 2:g}"
            else:
                values = model.frames.get(name) or model.inputs[name]
                case[name] = self.answer(values, name in doubtful)
        return case

    def finish(self):
        model = self.model
        for frame, values in model.frames.items():
            for v in values:
                model.query(In(frame, (v,)))
            model.query(self.condition(frame))
        for _ in range(3):
            model.query(self.proposition(self.some(model.frames, 2, 3), 1))
        model.cases = [{}, *(self.case() for _ in range(4))]
        return model
