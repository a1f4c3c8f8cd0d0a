"""The text and the answers that come with a request."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from evshell.api import editing
from evshell.api.consultation import Consultation, parsed_answers
from evshell.api.knowledge_base import KnowledgeBase
from evshell.errors import Error

Chosen = Mapping[str, Sequence[str]]  # by question: what was chosen, and how surely


class Answered(NamedTuple):
    consultation: Consultation
    misfits: dict[str, str]  # why an answer was left out, by its question


def reading(text: str, includes: Mapping[str, str]) -> editing.Reading:
    return _reading(text, tuple(includes.items()))


@lru_cache(maxsize=3)  # the figures and the completions are mostly of a text that was just read
def _reading(text: str, includes: tuple[tuple[str, str], ...]) -> editing.Reading:
    return editing.read(text, dict(includes))


def case_of(kb: KnowledgeBase, chosen: Chosen) -> Answered:
    """An edit can leave an answer with no place. It is kept, since the next edit may mend that."""
    answers, misfits = {}, {}
    for name, (value, sure) in chosen.items():
        written = f"{value} @ {sure}" if sure.strip() else value
        try:
            if name not in kb.questions:
                raise Error("there is no such question now")
            parsed_answers(kb, {name: written})
            answers[name] = written
        except Error as error:
            misfits[name] = str(error)
    return Answered(kb.consult(answers, "all"), misfits)
