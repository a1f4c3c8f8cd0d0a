"""`sensitivity` in words."""

from collections.abc import Iterator

from evshell.consult.explanations.sensitivity import MOST_RIVALS, Flip, Parameter, Sensitivity
from evshell.language.model import Source
from evshell.language.phrasing import (
    name_of,
    proposition_words,
)
from evshell.render.document import Block, Heading, Item, Items, Paragraph, Table
from evshell.render.explanations.phrases import (
    FigureWriter,
    label,
    left_out,
    quoted,
)
from evshell.render.wording import MOST_DIGITS, verdict_sentence

MOST_SWINGS, MOST_FLIPS = 8, 3
_stated = FigureWriter()


def blocks(found: Sensitivity) -> Iterator[Block]:
    figure = FigureWriter(found.error)
    yield Heading(f"How firm is {quoted(found.query)}?")
    now = f"Its belief and plausibility are {figure.interval((found.bel, found.pl))}."
    if found.swings:
        yield Paragraph(
            f"{now} This is what they would be if one strength (a mass) went down to 0, or as "
            "high as it can go. Those that matter most come first."
        )
        rows = tuple(
            (
                parameter_words(swing.parameter),
                _stated(swing.parameter.mass),
                figure.interval(swing.at_zero),
                figure.interval(swing.at_most) if swing.at_most else "total conflict",
            )
            for swing in found.swings[:MOST_SWINGS]
        )
        yield Table(("strength of", "now", "at 0", "at its highest"), rows, "lrrr")
        yield from left_out(len(found.swings) - MOST_SWINGS, "other", ", of no more weight")
    else:
        yield Paragraph(
            f"{now} No change to one strength (a mass) would {_surely(found)}move them."
        )
    yield Heading("What would change the verdict")
    yield from _flips(found, figure)
    yield from figure.closing(found.conflict, found.ordinary_conflict)


def parameter_words(parameter: Parameter) -> str:
    owner = parameter.contributor
    if not isinstance(owner, Source):
        return f"answer to {name_of(owner.variable)}"
    if len(owner.claims) == 1:
        return label(owner)
    return f"{label(owner)} ({proposition_words(owner.claims[parameter.claim].conclusion)})"


def _surely(found: Sensitivity) -> str:
    return "clearly " if found.error else ""


def _flips(found: Sensitivity, figure: FigureWriter) -> Iterator[Block]:
    verdict = found.verdict
    if verdict:
        now = f"As it stands, {verdict_sentence(verdict)}"
    elif found.error and abs(found.bel - 0.5) <= found.error:
        now = "As it stands, its belief is too close to 0.5 to call."
    else:
        now = f"As it stands, its belief is {'above' if found.bel > 0.5 else 'not above'} 0.5."
    if verdict and not verdict.undecided and len(verdict.best) != 1:
        yield Paragraph(f"{now} With no sole leader, there is no lead to overturn.")
    elif not found.flips:
        yield Paragraph(f"{now} No change to a single strength would {_surely(found)}alter that.")
    else:
        yield Paragraph(f"{now} The smallest changes to one strength that alter that:")
        yield Items(tuple(_flip(flip, figure) for flip in found.flips[:MOST_FLIPS]))
    if found.rivals_left_out:
        yield Paragraph(f"Only the {MOST_RIVALS} nearest rivals were tried.", "aside")


def _flip(flip: Flip, figure: FigureWriter) -> Item:
    parameter, words = flip.parameter, proposition_words(flip.proposition)
    outcome = {
        "level": f'"{words}" draws level with the leader'
        if '"' not in words
        else f"the finding that {words} draws level with the leader",
        "falls": f"the belief that {words} falls to 0.5",
        "rises": f"the belief that {words} rises to 0.5",
    }[flip.turn]
    # Enough places to tell the two masses apart.
    change = abs(flip.to - parameter.mass)
    places = 3 if change >= 0.001 else 6 if change >= 1e-6 else MOST_DIGITS
    before, after = (
        FigureWriter(0, places)(parameter.mass),
        FigureWriter(figure.error, places)(flip.to),
    )
    verb = "Raise" if flip.to > parameter.mass else "Lower"
    name = parameter_words(parameter)
    return Item(f"{verb} the strength of {name} from {before} to {after}, and {outcome}.")
