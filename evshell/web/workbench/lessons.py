"""The tutorial's lessons. The page keeps the progress, and sends it with each line."""

import json
from typing import TYPE_CHECKING, Any

from evshell.api import editing
from evshell.api.teaching.progress import MOST_LINES
from evshell.render.html import Html, document_html, joined, tag

if TYPE_CHECKING:
    from evshell.teaching.session import LessonSession, Turn

_PROMPTS = {
    "figure": "Your figure",
    "statement": "Your statement",
    "enter": "Go on, or type a command",
    "command": "A command",
}
_recent: dict[str, "LessonSession"] = {}  # by its state, so that a line need not replay the rest


def play(name: str, state: object = None, line: str | None = None) -> dict[str, Any]:
    session = _session(name, state)
    if line is not None:
        is_full = len(session.progress.lines) >= MOST_LINES
        session.send("restart" if is_full else line)
    _recent[json.dumps(session.state(), sort_keys=True)] = session
    progress = session.progress
    return {
        "name": progress.lesson,
        "state": session.state(),
        "standing": progress.standing,
        "html": joined(map(_turn, session.turns)),
        "waiting": session.waiting,
        "prompt": _PROMPTS.get(session.waiting, session.prompt),
    }


def rules(name: str, state: object) -> dict[str, Any]:
    """The lesson's knowledge base as it now stands, for the editor."""
    consultation = _session(name, state).consultation
    answers = editing.choices(consultation.kb, consultation.inference.answers)
    text = editing.rule_text(consultation.kb)["text"].strip() + "\n"
    return {"name": f"{name}.ev", "text": text, "includes": {}, "answers": answers}


def _session(name: str, state: object) -> "LessonSession":
    from evshell.teaching.session import LessonSession  # the editor starts sooner without it

    kept = _recent.get(json.dumps(state, sort_keys=True))
    _recent.clear()
    return kept or (LessonSession.resume(state) if state else LessonSession(name))


def _turn(turn: "Turn") -> Html:
    typed = [tag("p", turn.line, class_="typed", dir="auto")] if turn.line else []
    return tag("div", *typed, document_html(turn.blocks, top=2), class_="turn")
