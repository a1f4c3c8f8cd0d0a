"""Which question to ask next.

On a Bayesian network, questions are ranked by their information (`networks.py`). Elsewhere they are
credited through the rule graph (`credit.py`). A frame with `ask` can also inform its causes, which
that does not follow, so its answers are simply tried.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from evshell.consult.explanations.contributors import descending
from evshell.consult.inference import Inference
from evshell.consult.questions.completions import bearing, questions_bearing
from evshell.consult.questions.credit import FAINT, Credit, NextQuestion, shares_in_play
from evshell.consult.questions.for_notes import needed_by_notes, needed_by_numbers
from evshell.consult.questions.networks import information, network_case
from evshell.consult.questions.open_questions import OpenQuestions, hypotheses_of, rows_of
from evshell.consult.report import each_value, figures_of
from evshell.engine import Budget, Cases, Floats, ground, solve
from evshell.errors import LimitError
from evshell.language.model import Answer, Mode

MOST_TRYING = 4e8  # multiplications, for all the answers that are tried


def next_questions(
    inference: Inference, mode: Mode = "ds", passed: Collection[str] = ()
) -> list[NextQuestion]:
    """The questions that can be asked now and bear on a query or a note, the best first."""
    remaining = OpenQuestions(inference, mode, passed)
    return with_notes(ranked_questions(remaining), remaining)


def with_notes(questions: list[NextQuestion], remaining: OpenQuestions) -> list[NextQuestion]:
    """These questions, and then those that only a note or a queried number needs."""
    found = {question.name: question for question in questions}
    waiting = needed_by_notes(remaining)
    for name in (*waiting, *needed_by_numbers(remaining)):
        asked = remaining.kb.questions[name]
        question = found.get(name) or NextQuestion(name, asked.text, asked.cost)
        found[name] = replace(question, notes=tuple(waiting.get(name, ())))
    return list(found.values())


def ranked_questions(remaining: OpenQuestions) -> list[NextQuestion]:
    """The ready questions that could bear on the queries, the best first."""
    mode = remaining.mode
    if not remaining.ready or not remaining.goals:
        return []
    if case := network_case(remaining):
        asked, bits = remaining.kb.questions, information(remaining, case)
        found = [
            NextQuestion(name, asked[name].text, asked[name].cost, bits[name]) for name in bits
        ]
        return sorted(found, key=lambda question: descending(question.score))
    credit = Credit(remaining)
    for name, moved in _tried(remaining):
        # Under Bayes the other frames have odds, so no rule waits for a second answer.
        credit.worth[name] = moved if mode == "bayes" else max(credit.worth[name], moved)
    doubtful = {name for name in remaining.open if credit.worth[name] < FAINT}
    if doubtful and _may_flow_back(remaining, doubtful):
        for name in doubtful & questions_bearing(remaining, *bearing(remaining)):
            credit.worth[name] = FAINT
    credit.pass_to_prerequisites()
    found = [credit.question(name) for name in remaining.ready if credit.worth[name] > 0]
    return sorted(found, key=lambda question: descending(question.score))


def _may_flow_back(remaining: OpenQuestions, names: set[str]) -> bool:
    """Doubt about a conclusion flows back to its premise, which the passes do not follow."""
    return any(remaining.kb.variables[name].kind == "frame" for name in names) or any(
        names.intersection(remaining.awaited(source)) for source in remaining.live
    )


def _tried(remaining: OpenQuestions) -> Iterator[tuple[str, float]]:
    """For each open frame, how far its answer is expected to move the hypotheses' shares."""
    inference, mode, kb = remaining.inference, remaining.mode, remaining.kb
    frames = [kb.variables[n] for n in remaining.unlocking if kb.variables[n].kind == "frame"]
    if not frames:
        return
    trials = [{v.name: Answer(1 << i)} for v in frames for i in range(len(v.values))]
    cases = Cases.of([{**inference.answers, **trial} for trial in ({}, *trials)])
    if (scores := _scores(remaining, cases)) is None:
        return
    changes = np.nan_to_num(np.abs(scores[:, 1:] - scores[:, :1]))
    moved = sum((changes[rows].max(axis=0) for _, rows in rows_of(remaining.goals)), np.zeros(1))
    figures_of(inference, mode, [p for frame in frames for p in each_value(frame)])
    start = 0
    for frame in frames:
        own = moved[start : start + len(frame.values)]
        start += len(own)
        expected = float(own @ shares_in_play(inference, mode, each_value(frame)))
        yield frame.name, expected if expected > 1e-12 else 0.0


def _scores(remaining: OpenQuestions, cases: Cases) -> Floats | None:
    """Where a network's intervals are out of reach, its probabilities rank as well."""
    modes: list[Mode] = ["ds", "bayes"] if remaining.mode == "ds" else [remaining.mode]
    evidence, exact = ground(remaining.kb, cases), replace(remaining.inference.options, exact=True)
    for mode in modes:
        if mode == "ds" and remaining.inference.errors["ds"]:
            continue
        with suppress(LimitError):
            budget = Budget(Budget.QUICK, MOST_TRYING)
            found = solve(evidence, hypotheses_of(remaining.goals), [mode], exact, budget)
            middle: Floats = np.mean(found.of(mode), axis=0)
            return middle
    return None
