"""A document as a whole LaTeX file, which needs only the packages of a basic installation."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from evshell.render.document import (
    TO_FILL,
    Blanks,
    Block,
    Heading,
    Item,
    Items,
    Listing,
    PageBreak,
    Paragraph,
    Picture,
    Room,
    Table,
    outlined,
)
from evshell.render.terminal import Screen
from evshell.render.text_tables import split_to_fit
from evshell.words import printable

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=25mm]{geometry}
\usepackage{array,color,iftex,longtable}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\fi
% What pdfLaTeX prints for a character that it lacks.
\newcommand{\standin}[3]{\ifPDFTeX\ifcsname u8:\detokenize{#1}\endcsname\else
  \DeclareUnicodeCharacter{#2}{#3}\fi\fi}
% Supported, possible and ruled out, as shares of 1.
\newcommand{\beliefbar}[3]{\mbox{\textcolor[rgb]{.15,.39,.72}{\rule{#1\barlength}{1.5ex}}%
  \textcolor[rgb]{.66,.78,.94}{\rule{#2\barlength}{1.5ex}}%
  \textcolor[gray]{.92}{\rule{#3\barlength}{1.5ex}}}}
\newlength{\barlength}
\setlength{\barlength}{35mm}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1.5ex}
\setlength{\LTleft}{0pt}
\setlength{\LTpre}{1ex}
\setlength{\LTpost}{1ex}
\renewcommand{\arraystretch}{1.15}
\raggedright"""
_SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\ensuremath{\sim}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    # After `\\` or `\item`, these would be read as arguments.
    "[": "{[}",
    "*": "{*}",
}
_ESCAPES = str.maketrans(_SPECIAL)
_LIGATURE = re.compile(r"([-,'])(?=\1)")
_MATHS = dict(
    zip(
        "≤≥≠≈∞∩∪∅∈αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ⊆⊕",  # noqa: RUF001
        "le ge ne approx infty cap cup emptyset in alpha beta gamma delta epsilon zeta eta theta "  # noqa: SIM905
        "iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi omega Gamma Delta Theta "
        "Lambda Xi Pi Sigma Phi Psi Omega subseteq oplus".split(),
        strict=True,
    )
)
_TONES = {
    "plain": "%s",
    "strong": r"\textbf{%s}",
    "success": r"\textbf{%s}",
    "warning": r"\textbf{%s}",
    "faint": r"{\small\itshape %s\par}",
    "aside": r"{\small\itshape %s\par}",
}
_WRITING_ROOM = r"\rule[-4ex]{0pt}{6ex}"
_LINE, _GAP = 86, 3  # the characters that fit across the page, and between two columns


def document_latex(document: Iterable[Block]) -> str:
    body = "\n\n".join("\n".join(_lines(block)) for block in outlined(document))
    foreign = sorted(character for character in set(body) if not character.isascii())
    opening = [_PREAMBLE, *map(_stand_in, foreign), r"\begin{document}"]
    return "\n".join([*opening, "", body, "", r"\end{document}"])


def _stand_in(character: str) -> str:
    code = f"{ord(character):04X}"
    shown = rf"\ensuremath{{\{_MATHS[character]}}}" if character in _MATHS else f"(U+{code})"
    return rf"\standin{{{character}}}{{{code}}}{{{shown}}}"


def _escaped(text: str) -> str:
    plain = unicodedata.normalize("NFC", printable(" ".join(text.split())))
    return _LIGATURE.sub(r"\1{}", plain.translate(_ESCAPES))


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Listing():
            yield r"{\small\ttfamily\setlength{\parskip}{0pt}\smallskip"
            for line in block.lines:  # not verbatim, which its own text could end
                yield rf"\mbox{{}}{'~'.join(map(_escaped, line.split(' ')))}\par"
            yield "}"
        case Heading(text, level):
            yield rf"\{'subsub' if level else 'sub'}section*{{{_escaped(text)}}}"
        case Paragraph():
            yield _TONES[block.tone] % _escaped(block.words)
        case Items(items, numbered):
            yield from _items(items, "enumerate" if numbered else "itemize")
        case Table():
            for part in split_to_fit(block, Screen(_LINE - 10)):
                yield from (*_table(part), "")
        case Room(lines):
            yield rf"\nopagebreak\rule{{0pt}}{{{lines}\baselineskip}}"
        case Blanks(labels):
            blanks = (rf"\mbox{{{_escaped(x)} \rule[-2pt]{{42mm}}{{.4pt}}}}" for x in labels)
            yield r"\nopagebreak\rule{0pt}{4ex}" + r" \quad ".join(blanks)
        case PageBreak():
            yield r"\newpage"
        case Picture(description):
            yield _escaped(description)


def _items(items: Sequence[Item], kind: str) -> Iterator[str]:
    if not items:  # LaTeX refuses an empty list
        return
    yield rf"\begin{{{kind}}}"
    for item in items:
        yield r"\item " + "\\newline\n".join(map(_escaped, (item.text, *item.details)))
        yield from _items(item.items, "itemize")
    yield rf"\end{{{kind}}}"


def _columns(table: Table, room: int) -> Iterator[str]:
    """The widest columns give way, and are folded, until the table fits."""
    wanted = [
        max(len(line) for cell in column for line in (cell.split("\n") if table.grid else [cell]))
        for column in zip(table.headings, *table.rows, strict=True)
    ]
    room -= _GAP * len(wanted)
    most = next((w for w in range(room, 5, -1) if sum(min(w, x) for x in wanted) <= room), 5)
    for width, side in zip(wanted, table.align, strict=True):
        if width <= most and not table.grid:
            yield side
        else:
            ragged = r"\raggedright" if side == "l" else r"\raggedleft"
            share = min(width + 3, most) / (_LINE + _GAP)
            yield rf">{{{ragged}\arraybackslash}}p{{{share:.3f}\linewidth}}"


def _table(table: Table) -> Iterator[str]:
    bars = () if table.signed else table.bars  # a certainty factor is shown by its figure alone
    between = r"\newline{}" if table.grid else " "
    headings, *rows = (
        [
            _WRITING_ROOM if cell == TO_FILL else between.join(map(_escaped, cell.split("\n")))
            for cell in row
        ]
        for row in (table.headings, *table.rows)
    )
    columns = list(_columns(table, _LINE - 22 * bool(bars)))
    if bars:
        columns.append("l")
        headings.append(r"\makebox[\barlength]{0\hfill 1}")
    for row, bar in zip(rows, bars, strict=False):
        bel, pl = bar.bel or 0, bar.pl or 0
        shares = (bel, pl - bel, 0 if bar.pl is None else 1 - pl)
        row.append(r"\beliefbar" + "".join(f"{{{share:z.3f}}}" for share in shares))
    layout = f"|{'|'.join(columns)}|" if table.grid else "".join(columns)
    # A longtable can cross a page, but its columns line up only after a second run.
    kind = "longtable" if len(rows) > 20 else "tabular"
    yield rf"\begin{{{kind}}}{{{layout}}}"
    yield r"\hline " * table.grid + " & ".join(headings) + r" \\ \hline"
    for row in rows:
        yield " & ".join(row) + (r" \\ \hline" if table.grid else r" \\")
    yield rf"\end{{{kind}}}"
