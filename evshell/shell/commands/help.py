"""Commands on the shell itself."""

import click

from evshell.api.phrases import STATEMENTS
from evshell.errors import Error
from evshell.shell.loop import Shell
from evshell.shell.registry import Registry, command_word
from evshell.words import did_you_mean, shown

commands = Registry[Shell]()
GROUP = "The shell"


@commands.command("help [COMMAND]", GROUP, "command")
def help_(shell: Shell, argument: str) -> None:
    """List the commands, or describe one."""
    word = command_word(argument)
    if word in STATEMENTS and word not in shell.commands:
        word = "add"
    if not word:
        shell.say(_overview(shell))
    elif command := shell.commands.get(word):
        paragraphs = filter(None, (command.summary, command.details))
        shell.say(click.style(command.usage, bold=True))
        shell.say("\n".join(shell.screen.wrap(text, "  ") for text in paragraphs))
    else:
        hint = did_you_mean(word, shell.commands) or "`help` lists them"
        raise Error(f"there is no command {shown(argument)}; {hint}")


def _overview(shell: Shell) -> str:
    groups: dict[str, list[str]] = {}
    for command in shell.commands.values():
        usage = command.usage.replace("PROPOSITION", "P").replace("NAME=VALUE", "ANSWER")
        line = shell.screen.wrap(command.summary, f"  {usage:<18} ", " " * 21)
        groups.setdefault(command.group, [click.style(command.group, bold=True)]).append(line)
    key = "An ANSWER is written `fever=yes`, and a proposition P `disease is flu`."
    sections = ["\n".join(lines) for lines in groups.values()]
    return "\n".join([*sections, shell.screen.wrap(key)])


@commands.command("quit", GROUP)
def quit_(shell: Shell, _: str) -> None:
    """Leave. So does Ctrl-D."""
    shell.leave()
