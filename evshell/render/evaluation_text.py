"""An evaluation as terminal text."""

import click

from evshell.language.model import Mode
from evshell.render import evaluation as parts
from evshell.render.terminal import Screen, columns_of, printable
from evshell.render.wording import MODE_NAMES, listed
from evshell.scoring.scoring import Evaluation

_MISSES, _MIX_UPS, _CHANGES, _RULES = 5, 10, 50, 20
_WIDEST_CELL = 60


def evaluation_text(found: Evaluation, screen: Screen) -> str:
    paragraphs = [screen.wrap(parts.headline(found)), _laid_out(parts.score_grid(found))]
    if sentences := parts.caveats(found):
        paragraphs.append("\n".join(map(screen.wrap, sentences)))
    for mode in found.modes:
        paragraphs += _mode_text(found, mode, screen)
    names = [source.name for source in found.never_fired]
    idle = f"Never fired: {listed(names, _RULES)}." if names else "Every rule fired."
    return "\n\n".join([*paragraphs, screen.wrap(idle)])


def _mode_text(found: Evaluation, mode: Mode, screen: Screen) -> list[str]:
    def section(title: str, body: str) -> str:
        title += f" ({MODE_NAMES[mode]})" * (len(found.modes) > 1)
        return f"{click.style(title, bold=True)}\n{body}"

    scores, sections = found.modes[mode], []
    small = len(scores.confusion) <= 20
    matrix = _laid_out(parts.confusion_grid(found, scores)) if small else ""
    if small and columns_of(click.unstyle(matrix).partition("\n")[0]) < screen.width:
        sections.append(section("Confusion", matrix))
    elif (mix_ups := parts.mix_up_grid(scores, _MIX_UPS)).rows:
        sections.append(section("Commonest confusions", _laid_out(mix_ups)))
    if scores.worst:
        sections.append(section("Worst misses", _laid_out(parts.miss_grid(scores, _MISSES))))
    if found.before:
        lines, grid = [parts.change_sentence(found, mode)], parts.change_grid(found, mode, _CHANGES)
        lines += [_laid_out(grid)] * bool(grid.rows)
        if sum(change.mode == mode for change in found.changes) > _CHANGES:
            lines.append(f"These are the first {_CHANGES}; --json lists them all.")
        sections.append(section("Changes", "\n".join(lines)))
    return sections


def _laid_out(grid: parts.Grid) -> str:
    rows = [[_short(printable(cell)) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(columns_of, column)) for column in zip(*rows, strict=True)]

    def line(row: list[str]) -> str:
        gaps = (" " * (width - columns_of(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (g + row[i] if i in grid.figures else row[i] + g for i, g in enumerate(gaps))
        return ("  " + "  ".join(cells)).rstrip()

    return "\n".join([click.style(line(rows[0]), dim=True), *map(line, rows[1:])])


def _short(text: str) -> str:
    return text if len(text) <= _WIDEST_CELL else f"{text[:36]}...{text[-21:]}"
