#!/usr/bin/env python3
"""How many questions `consult` asks about simulated cars, and what `next` costs beside a query.

    python benchmarks/consultations.py [--cases N] [--seed N]

A simulated car starts from a healthy car's answers. One of the faults that car.ev's `case` blocks
describe is drawn, and that block's answers replace the healthy ones. Then each answer, with chance
0.05, becomes a random one, and with chance 0.05 "unknown". Every strategy respects `when`.
"""

import argparse
import random
import time
from itertools import combinations
from statistics import mean

from workloads import SHAPES

import evshell
from evshell.consult.inference import Inference
from evshell.consult.questions.open_questions import OpenQuestions, goals_of, verdicts_of
from evshell.consult.questions.progress import next_step
from evshell.consult.questions.ranking import next_questions
from evshell.consult.questions.stopping import standing
from evshell.consult.report import make_report
from evshell.language.answer_lines import parse_line
from evshell.language.answers import parse_answers
from evshell.language.model import Answer

HEALTHY = """cranking=normal starts=yes headlights=bright left_on=no corroded_terminals=no
resting_volts=12.6 jump_start_works=yes battery_light=no running_volts=14.2 fuel_gauge=plenty
security_light=no pump_hums=yes rev_counter_moves=yes fires_on_spray=no spark=yes idle=smooth
engine_light=off hesitates=no hissing=no code=none overheats=never coolant_low=no puddle=no
fan_runs=yes radiator_cold=no white_smoke=no milky_oil=no"""
NOISE = 0.05


def simulated(kb, rng):
    faulty = rng.choice([case for case in kb.cases if case.answers])
    car = parse_line(kb, HEALTHY) | faulty.answers
    for name in car:
        variable, draw = kb.variables[name], rng.random()
        if draw < NOISE:
            car[name] = None
        elif draw < 2 * NOISE and variable.kind == "number":
            car[name] = round(rng.uniform(11, 15), 1)
        elif draw < 2 * NOISE:
            car[name] = Answer(1 << rng.randrange(len(variable.values)))
    return car


def file_order(inference, passed):
    return next(iter(OpenQuestions(inference, "ds", passed).ready), None)


def file_order_stopping(inference, passed):
    return None if standing(inference, "ds", passed).settled else file_order(inference, passed)


def consult(inference, passed):
    question = next_step(inference, ("ds",), passed).question
    return question and question.name


def run(kb, car, strategy):
    asked = {}
    while True:
        inference = Inference(kb, {n: a for n, a in asked.items() if a is not None})
        if not (name := strategy(inference, asked)):
            return list(asked), verdicts_of(inference, "ds", goals_of(kb.queries))[0].best
        asked[name] = car[name]


def fewest(kb, car):
    """The fewest answers that settle the verdict, chosen by one who knows them all beforehand."""

    def settles(names):
        given, barred = {}, set(car) - set(names)
        while True:
            inference = Inference(kb, {n: a for n, a in given.items() if a is not None})
            if not (name := file_order(inference, {*given, *barred})):
                return standing(inference, "ds", given).settled
            given[name] = car[name]

    asked, _ = run(kb, car, file_order)
    needed = [name for name in asked if not settles(set(asked) - {name})]
    others = [name for name in asked if name not in needed]
    choices = (more for size in range(len(others) + 1) for more in combinations(others, size))
    return len(needed) + len(next(more for more in choices if settles([*needed, *more])))


def count_questions(count, rng):
    kb = evshell.load("car")
    cars = [simulated(kb, rng) for _ in range(count)]
    print(f"{count} simulated cars; the file has {len(kb.questions)} questions")
    print(f"{'':24}{'questions':>10}{'cost':>8}{'same verdict':>14}{'ms a question':>15}")
    whole = [run(kb, car, file_order)[1] for car in cars]
    for strategy in (file_order, file_order_stopping, consult):
        began = time.process_time()
        runs = [run(kb, car, strategy) for car in cars]
        each = 1000 * (time.process_time() - began) / sum(len(asked) for asked, _ in runs)
        questions = mean(len(asked) for asked, _ in runs)
        cost = mean(sum(kb.questions[name].cost for name in asked) for asked, _ in runs)
        same = sum(best == other for (_, best), other in zip(runs, whole, strict=True))
        print(f"{strategy.__name__:24}{questions:10.1f}{cost:8.1f}{same:14}{each:15.1f}")
    print(f"{'fewest, with hindsight':24}{mean(fewest(kb, car) for car in cars):10.1f}")


def fastest(work, kb, answers):
    times = []
    for _ in range(5):
        began = time.process_time()
        work(Inference(kb, answers))
        times.append(time.process_time() - began)
    return 1000 * min(times)


def time_next(rng):
    print(f"\n{'':24}{'answered':>10}{'query ms':>10}{'next ms':>10}{'ratio':>8}")
    for shape, size in (("clinic", 40), ("plant", 1000)):
        work = SHAPES[shape](size, rng)
        kb = evshell.loads(str(work))
        case = parse_answers(kb, work.cases(1, rng)[0])
        for share in (0, 0.1, 0.5, 0.9):
            answers = {name: answer for name, answer in case.items() if rng.random() < share}
            query, ranking = fastest(make_report, kb, answers), fastest(next_questions, kb, answers)
            label = f"{shape} {size}"
            print(f"{label:24}{share:10.0%}{query:10.1f}{ranking:10.1f}{ranking / query:8.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.cases:
        count_questions(args.cases, random.Random(args.seed))
    time_next(random.Random(args.seed))


if __name__ == "__main__":
    main()
