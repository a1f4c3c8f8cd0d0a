"""What to do about a case that is out of reach. Each remedy is tried before it is named."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evshell.engine import Budget, Cases, Evidence, Options, ground, solve
from evshell.errors import LimitError, option
from evshell.language.model import MODES, Answer, Mode
from evshell.language.propositions import Proposition, mentioned
from evshell.language.writing import quote

ESTIMATE_WORK = Budget.FULL / 2
TRIAL_WORK = 10 * Budget.QUICK  # for each of the other trials: half a second
MOST_VALUES = 4  # of a frame whose answers are all tried


def remedies(
    evidence: Evidence, asked: Sequence[Proposition], mode: Mode, options: Options
) -> Iterator[str]:
    """A sentence for each change that is found to give figures."""
    quiet = replace(options, progress=None)
    if options.exact and _works(evidence, asked, mode, replace(quiet, exact=False), ESTIMATE_WORK):
        yield f"Without {option('--exact', 'exact=True')}, the figures are estimated."
    exactly = replace(quiet, exact=True)
    for other in MODES:
        if other != mode and asked and _works(evidence, asked, other, exactly):
            named = option(f"--mode {other}", f"mode={other!r}")
            yield f"{named} gives figures."
    frames = list(dict.fromkeys(frame for p in asked for frame in mentioned(p)))
    for frame in (frames[0], frames[-1]) if len(frames) > 1 else ():
        own = [p for p in asked if mentioned(p) == (frame,)]
        if own and _works(evidence, own, mode, exactly):
            name = quote(frame.name)
            yield f"Asking for one frame can work: {option(f'--for {name}', name)} alone does."
            break
    if question := _question_that_helps(evidence, asked, mode, exactly):
        yield f"Any sure answer to {quote(question)} gives exact figures."


def _question_that_helps(
    evidence: Evidence, asked: Sequence[Proposition], mode: Mode, options: Options
) -> str | None:
    """The open question on the frame that most rules name, if each of its answers will do."""
    kb, answers = evidence.kb, evidence.cases.answers(0)
    named = Counter(frame for rule in evidence.rules for frame in rule.frames)
    unanswered = (v for v in named if v.name in kb.questions and v.name not in answers)
    frame = max(unanswered, key=named.__getitem__, default=None)
    if frame is None or len(frame.values) > MOST_VALUES:
        return None
    for value in range(len(frame.values)):
        case = Cases.one({**answers, frame.name: Answer(1 << value)})
        if not _works(ground(kb, case), asked, mode, options):
            return None
    return frame.name


def _works(
    evidence: Evidence,
    asked: Sequence[Proposition],
    mode: Mode,
    options: Options,
    work: float = TRIAL_WORK,
) -> bool:
    try:
        found = solve(evidence, asked, (mode,), options, Budget(work))
    except LimitError:
        return False
    figures = found.of(mode)[-1]
    # Certainty factors that are all 0 say nothing.
    return not np.isnan(figures).any() and (mode != "cf" or bool(figures.any()))
