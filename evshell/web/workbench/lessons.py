"""The tutorial's lessons. The page keeps the progress, and sends it with each line."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from evshell.api import editing
from evshell.api.teaching.progress import MOST_LINES
from evshell.errors import LimitError
from evshell.render.document import Block, Listing, Paragraph, Tone
from evshell.render.html import Html, document_html, joined, tag

if TYPE_CHECKING:
    from evshell.teaching.session import LessonSession, Turn

_PROMPTS = {
    "figure": "Your figure",
    "statement": "Your statement",
    "enter": "Go on, or type a command",
    "command": "A command",
}
_PLACE, _EXCERPT = re.compile(r"^<\w+>:\d+:\d+: "), re.compile(r" *\d* \| ")
_recent: dict[str, "LessonSession"] = {}  # by its state, so that a line need not replay the rest


def play(name: str, state: object = None, line: str | None = None) -> dict[str, Any]:
    session = _session(name, state)
    saves = line is not None and line.lower().split()[:1] == ["save"]  # which the editor does
    if line is not None and not saves:
        before = len(session.progress.lines)
        if before >= MOST_LINES:
            raise LimitError(f"a lesson keeps at most {MOST_LINES:,} lines; start it again")
        session.send(line)
        # Another lesson, or the same afresh, starts on a clean page.
        if session.progress.lesson != name or len(session.progress.lines) < before:
            session = _session(session.progress.lesson, None)
    _recent[json.dumps(session.state(), sort_keys=True)] = session
    progress = session.progress
    return {
        "name": progress.lesson,
        "state": session.state(),
        "standing": progress.standing,
        "html": joined(map(_turn, session.turns)),
        "waiting": session.waiting,
        "saves": saves,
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
    blocks = (part for block in turn.blocks for part in _unfolded(block))
    return tag("div", *typed, document_html(blocks, top=2), class_="turn")


def _unfolded(block: Block) -> Iterator[Block]:
    """A mistake's words as paragraphs, which wrap on a phone, around the line that it points at."""
    if not isinstance(block, Listing) or not _PLACE.match(block.text):
        yield block
        return
    for is_excerpt, lines in groupby(block.text.split("\n"), lambda x: bool(_EXCERPT.match(x))):
        if is_excerpt:
            yield Listing("\n".join(_EXCERPT.sub("", line, 1) for line in lines))
        else:
            for line in filter(None, lines):
                tone: Tone = "warning" if _PLACE.match(line) else "plain"
                yield Paragraph(_PLACE.sub("", line).strip(), tone)
