"""Putting a shell together."""

import io
import sys

from evshell.api.consultation import Consultation
from evshell.api.knowledge_base import loads
from evshell.shell.commands import answering, explaining, help, knowledge, showing
from evshell.shell.console import Console
from evshell.shell.loop import Shell
from evshell.shell.registry import Registry


def new_shell(console: Console, consultation: Consultation | None = None) -> Shell:
    """A shell with every command; by default, on an empty knowledge base."""
    commands = Registry[Shell]()
    for group in (answering, showing, explaining, knowledge, help):
        commands.update(group.commands)
    return Shell(consultation or loads("").consult(), console, commands)


def standard_console() -> Console:
    """The terminal if standard input is one, or else the lines that it holds."""
    if sys.stdin is not None and sys.stdin.isatty():
        from evshell.shell.terminal import Terminal

        return Terminal()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="surrogateescape")
    return Console(sys.stdin or ())
