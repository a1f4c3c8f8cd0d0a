"""The old names, until their users have moved to `open_questions`."""

from evshell.consult.questions.open_questions import OpenQuestions as Outlook
from evshell.consult.questions.open_questions import goals_of, verdicts_of

__all__ = ["Outlook", "goals_of", "verdicts_of"]
