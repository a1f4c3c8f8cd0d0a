"""The `note` statement."""

from evshell.language.model import Note
from evshell.language.propositions import Proposition, all_of, conjuncts, mentioned
from evshell.language.roles import constant, premise
from evshell.language.scope import Scope
from evshell.language.syntax import Syntax, captioned, parts
from evshell.words import percent_hint


def note(scope: Scope, statement: Syntax) -> Note:
    _, subject, *clause, _, text = parts(statement)
    above = constant(scope, parts(clause[0])[1], "the line for a note") if clause else None
    if above is not None and not 0 <= above < 1:
        message = "the line for a note is at least 0, and below 1"
        scope.report.fail(clause[0], "bad-note", message, percent_hint(above))
    on_frames: list[Proposition] = []
    on_answers: list[Proposition] = []
    for part in conjuncts(premise(scope, subject)):
        are_frames = {variable.kind == "frame" for variable in mentioned(part)}
        if len(are_frames) > 1:
            message = "in a note, only `and` can join a frame to an input or number"
            scope.report.fail(subject, "bad-note", message, "write a note for each")
        (on_answers if False in are_frames else on_frames).append(part)
    return Note(all_of(on_frames), captioned(text), subject.span, above, all_of(on_answers))
