"""The questions that could bring up a note or a number, though they may not bear on a verdict."""

from collections.abc import Iterator

from evshell.consult.questions.open_questions import OpenQuestions
from evshell.consult.report import make_report
from evshell.language.expressions import variables_read
from evshell.language.model import Note, Source
from evshell.language.propositions import FALSE, Is, Proposition, conditions, mentioned


def needed_by_notes(remaining: OpenQuestions) -> dict[str, list[Note]]:
    """The ready questions, in the order of the file, each with the notes that wait for it."""
    kb = remaining.kb
    queried = {frame for query in kb.queries for frame in mentioned(query.proposition)}

    def follows_verdict(note: Note) -> bool:
        return note.above is None and queried.issuperset(mentioned(note.proposition))

    notes = [note for note in kb.notes if note.on_answers or not follows_verdict(note)]
    notes = [note for note in notes if note.sought]
    if not notes or not remaining.ready:
        return {}
    report = make_report(remaining.inference, modes=(remaining.mode,))
    effects = _effects(remaining)
    waiting: dict[str, list[Note]] = {}
    for note in notes:
        left = remaining.remainder(note.when)
        if note.text in report.notes or left is FALSE:
            continue
        if note in report.awaiting:
            names = {variable.name for variable in mentioned(left)}
        elif follows_verdict(note):
            continue
        else:
            names = set(_leading_to(remaining, note.proposition))
            names = _following_from(effects, names)
        for name in remaining.with_prerequisites(names & remaining.open):
            waiting.setdefault(name, []).append(note)
    return {name: waiting[name] for name in remaining.ready if name in waiting}


def needed_by_numbers(remaining: OpenQuestions) -> list[str]:
    """The ready questions that a queried number waits for, unless one of its own was passed."""
    names: set[str] = set()
    for quantity in remaining.kb.quantities:
        read = {variable.name for variable in variables_read(quantity.expression)}
        missing = read - remaining.inference.answers.keys()
        if missing <= remaining.open:
            names |= remaining.with_prerequisites(missing)
    return [name for name in remaining.ready if name in names]


def _leading_to(remaining: OpenQuestions, goal: Proposition) -> Iterator[str]:
    """The names that a goal waits for, through any chain of rules that could support it."""
    pending = list(conditions(goal))
    seen: set[Source] = set()
    while pending:
        wanted = pending.pop()
        for variable in mentioned(wanted):
            yield variable.name
            for source in remaining.concluding.get(variable, ()):
                if source not in seen and _could_support(source, wanted):
                    seen.add(source)
                    yield from remaining.awaited(source)
                    pending += conditions(remaining.live[source])


def _effects(remaining: OpenQuestions) -> dict[str, set[str]]:
    """By frame, those concluded from it. Their answers tell of it, though not to MYCIN."""
    effects: dict[str, set[str]] = {}
    askable = any(remaining.kb.variables[name].kind == "frame" for name in remaining.open)
    if askable and remaining.mode != "cf":
        for effect, sources in remaining.concluding.items():
            for cause in (v for s in sources for v in mentioned(s.premise) if v.kind == "frame"):
                effects.setdefault(cause.name, set()).add(effect.name)
    return effects


def _following_from(effects: dict[str, set[str]], causes: set[str]) -> set[str]:
    """These names, and the frames that rules conclude from them through any chain."""
    found, pending = set(causes), list(causes)
    while pending:
        further = effects.get(pending.pop(), set()) - found
        found |= further
        pending += further
    return found


def _could_support(source: Source, wanted: Proposition) -> bool:
    """A source against it counts too if it rests on a frame, since answers may weaken that."""

    def excludes(p: Proposition) -> bool:
        if not isinstance(p, Is) or not isinstance(wanted, Is):
            return False
        return p.variable is wanted.variable and not p.holds & wanted.holds

    on_frames = any(variable.kind == "frame" for variable in mentioned(source.premise))
    return on_frames or not all(excludes(claim.conclusion) for claim in source.claims)
