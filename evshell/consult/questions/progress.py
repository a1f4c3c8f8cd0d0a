"""The one way to ask what comes next in a consultation, and whether it is settled."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from evshell.consult.inference import Inference
from evshell.consult.questions.credit import NextQuestion
from evshell.consult.questions.open_questions import OpenQuestions
from evshell.consult.questions.ranking import ranked_questions, with_notes
from evshell.consult.questions.stopping import standing
from evshell.consult.report import chosen_modes
from evshell.errors import LimitError, TotalConflict
from evshell.language.model import Mode


@dataclass(frozen=True, slots=True)
class NextStep:
    questions: tuple[NextQuestion, ...]  # those that could change a verdict or bring up a note
    left: int  # all the questions that could yet be asked

    @property
    def settled(self) -> bool:
        return not self.questions

    @property
    def question(self) -> NextQuestion | None:
        return self.questions[0] if self.questions else None


def next_step(
    inference: Inference, modes: Sequence[Mode] | None = None, passed: Collection[str] = ()
) -> NextStep:
    """The questions of the first of `modes` whose verdicts are not yet settled.

    With no modes named, they are Dempster-Shafer and, where the file has priors, Bayes.
    `passed` names the questions that were answered `unknown`.
    """
    modes = modes or chosen_modes(inference.kb, None)
    questions: list[NextQuestion] = []
    failures: dict[Mode, Exception] = {}
    for mode in modes:
        try:
            questions = questions or _deciding(inference, mode, passed)
        except (TotalConflict, LimitError) as failure:
            # A mode with no figures has no verdict to settle, so another may stand in for it.
            failures[mode] = failure
            if len(failures) == len(modes) or (mode == modes[0] and inference.total_conflict):
                raise next(iter(failures.values())) from None
    working = next(mode for mode in modes if mode not in failures)
    remaining = OpenQuestions(inference, working, passed)
    return NextStep(tuple(with_notes(questions, remaining)), len(remaining.open))


def _deciding(inference: Inference, mode: Mode, passed: Collection[str]) -> list[NextQuestion]:
    deciding = standing(inference, mode, passed).deciding
    if not deciding:
        return []
    remaining = OpenQuestions(inference, mode, passed)
    ranked = [each for each in ranked_questions(remaining) if each.name in deciding]
    if ranked:
        return ranked
    # The ranking is a heuristic, and may see no worth in a question that can decide.
    ready = (name for name in remaining.ready if name in deciding)
    asked = inference.kb.questions
    return [NextQuestion(name, asked[name].text, asked[name].cost) for name in ready]
