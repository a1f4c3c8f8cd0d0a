"""Errors and warnings as terminal text."""

import re

import click

from evshell.render.terminal import printable_lines

_SEVERITY = re.compile(r"^(\S.*?: )?(error|warning):", re.MULTILINE)


def diagnostic_text(text: str) -> str:
    """Compiler-style text, made printable, with each severity in colour."""

    def coloured(found: re.Match[str]) -> str:
        colour = "red" if found[2] == "error" else "yellow"
        return (found[1] or "") + click.style(f"{found[2]}:", fg=colour, bold=True)

    return _SEVERITY.sub(coloured, printable_lines(text))


def error_text(error: BaseException | str) -> str:
    text = str(error)
    return diagnostic_text(text if _SEVERITY.match(text) else f"error: {text}")
