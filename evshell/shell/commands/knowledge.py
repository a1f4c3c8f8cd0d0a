"""Commands on the knowledge base and its files, and on the shell itself."""

import os
from dataclasses import replace
from pathlib import Path

import click

from evshell.api.bundled import bundled
from evshell.errors import Error
from evshell.io import files
from evshell.language.answers import match_names
from evshell.language.diagnostics import render
from evshell.language.expressions import variables_read
from evshell.language.model import RuleBase, Source
from evshell.language.propositions import mentioned
from evshell.language.reading import read_file
from evshell.language.tokens import STATEMENTS
from evshell.render.messages import diagnostic_text
from evshell.render.questions import MOST_GOALS
from evshell.render.wording import counted, listed
from evshell.shell.loop import ALIASES, Shell
from evshell.shell.registry import Registry
from evshell.shell.saving import CASE, TYPED, saved_text
from evshell.shell.status import say_status
from evshell.words import did_you_mean, shown

commands = Registry()
GROUP = "The knowledge base"
REPLACE = "--replace"


def contents(kb: RuleBase) -> str:
    frames = sum(variable.kind == "frame" for variable in kb.variables.values())
    counts = {"frame": frames, "question": len(kb.questions), "rule": len(kb.sources)}
    return ", ".join(counted(count, noun) for noun, count in counts.items())


def introduce(shell: Shell) -> None:
    state = shell.session.state
    if state.kb.title:
        shell.say(click.style(shell.screen.wrap(state.kb.title), bold=True))
    resumed = f" Resumed with {counted(len(state.given), 'answer')}." if state.given else ""
    shell.tell(f"{contents(state.kb)}.{resumed}")
    if state.kb.priors and state.mode == "ds":
        shell.tell("It has priors, which count only in `mode bayes`.")
    if (goals := len({query.whole for query in state.kb.queries})) > MOST_GOALS:
        shell.tell(f"It reports on {goals:,} things; `focus FRAME` picks one to diagnose.")


def _path(argument: str) -> str:
    quoted = len(argument) > 1 and argument[0] == argument[-1] and argument[0] in "\"'"
    return os.path.expanduser(argument[1:-1] if quoted else argument)


@commands.command("rules [NAME]", GROUP, "rule")
def rules(shell: Shell, argument: str) -> None:
    """List the rules: all, one, or those that mention a name."""
    from evshell.render.lexer import highlighted

    kb, name = shell.session.kb, _path(argument).lower()
    found = [source for source in kb.sources if not name or name in _names(source)]
    if name and not found and not match_names(name, kb.variables):
        hint = did_you_mean(name, [*(source.name for source in kb.sources), *kb.variables])
        raise Error(
            f"no rule is called {shown(argument)}, or mentions it" + f"; {hint}" * bool(hint)
        )
    shell.say("\n".join(highlighted(s.text, shell.screen) for s in found) or "There are no rules.")


def _names(source: Source) -> set[str]:
    variables = [*mentioned(source.premise), *variables_read(source.reliability)]
    words = [source.name]
    for claim in source.claims:
        variables += [*mentioned(claim.conclusion), *variables_read(claim.mass)]
    written = source.text.partition("because")[0]
    words += "".join(c if c.isalnum() or c == "_" else " " for c in written).split()
    return {name.lower() for name in (*words, *(variable.name for variable in variables))}


@commands.command("add STATEMENT", GROUP, "statement")
def add(shell: Shell, argument: str) -> None:
    """Add a statement. Only `query` needs the word `add`.

    Any statement of the language can be typed, such as `frame disease = {flu, cold}`,
    `input fever` or `if fever then disease is flu @ 0.6`. A final backslash continues the line.
    """
    before = shell.session.kb
    shell.session.add(argument)
    shell.tell(f"Added. Now {contents(shell.session.kb)}.")
    if len(shell.session.kb.sources) > len(before.sources):
        say_status(shell)


@commands.command("check", GROUP)
def check(shell: Shell, _: str) -> None:
    """Look for likely mistakes in the rules."""
    from evshell.language.lint import lint

    kb = shell.session.kb
    warnings = lint(kb)
    for warning in warnings:
        shell.say(diagnostic_text(render(warning, kb.texts)) + "\n")
    found = counted(len(warnings), "warning") if warnings else "no problems"
    shell.tell(f"{counted(len(kb.sources), 'rule')}, {found}.")


@commands.command("load KB", GROUP, "file")
def load(shell: Shell, argument: str) -> None:
    """Open a file, a bundled name or a saved consultation."""
    typed = shell.session.state.typed
    shell.session.load(_path(argument))
    introduce(shell)
    if typed not in shell.safe:
        shell.tell("The statements that you typed were not saved; `undo` brings them back.")
    if shell.session.state.given:
        say_status(shell)


@commands.command("reload", GROUP)
def reload(shell: Shell, _: str) -> None:
    """Read the file again; answers and typed statements stay."""
    misfits = shell.session.reload()
    shell.tell(f"Reloaded: {contents(shell.session.kb)}.")
    for misfit in misfits:
        shell.tell(misfit)
    say_status(shell)


@commands.command("save FILE", GROUP, "file")
def save(shell: Shell, argument: str) -> None:
    """Write the rules and the answers to one .ev file.

    The file stands alone: `load` resumes it, and `evshell test` checks today's figures. To write
    over a file that this shell did not write, type `save --replace FILE`. A loaded knowledge base
    is never written over, unless it is itself a saved consultation.
    """
    name = _path(argument.removeprefix(REPLACE).removesuffix(REPLACE).strip())
    if not name or not name.isprintable():
        raise Error("`save` needs the name of a file")
    special = os.path.exists(name) and not os.path.isfile(name)  # refused below, by its own name
    name += ".ev" * (not Path(name).suffix and not special)
    state, real = shell.session.state, Path(os.path.realpath(name))
    is_origin = state.origin is not None and real == state.origin.resolve()
    _check_target(shell, name, is_origin, REPLACE in argument)
    text, failing = saved_text(state.kb, state.given, state.modes, state.options)
    files.write_text(name, text)
    shell.saved[real] = text
    shell.safe.add(state.typed)
    if is_origin:  # it now holds what was typed, which `reload` must not add again
        shell.session.state = replace(state, kb=read_file(name), typed=())
    shell.tell(f"Saved {counted(len(state.given), 'answer')} and the knowledge base to {name}.")
    if failing:
        shell.tell(f"Cases that no longer hold are kept as comments: {listed(failing)}.")


def _check_target(shell: Shell, name: str, is_origin: bool, replacing: bool) -> None:
    if not os.path.isfile(name):
        return
    kb = shell.session.kb
    read = [*(kb.program.paths if kb.program else ()), *bundled().values()]
    resumed = is_origin and any(c.name == CASE and c.span.file != TYPED for c in kb.cases)
    if not resumed and any(os.path.exists(path) and os.path.samefile(path, name) for path in read):
        raise Error(f"will not overwrite the knowledge base {name}; choose another name")
    written = shell.saved.get(Path(os.path.realpath(name)))
    if not replacing and (written is None or written != files.read_text(name)):
        raise Error(f"{name} exists; `save {REPLACE} {name}` writes over it")


@commands.command("help [COMMAND]", "The shell", "command")
def help_(shell: Shell, argument: str) -> None:
    """List the commands, or describe one."""
    word = argument.lower()
    word = "add" if word in STATEMENTS and word not in shell.commands else ALIASES.get(word, word)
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
    return "\n".join(
        [*(line for lines in groups.values() for line in lines), shell.screen.wrap(key)]
    )


@commands.command("quit", "The shell")
def quit_(shell: Shell, _: str) -> None:
    """Leave. So does Ctrl-D."""
    shell.leave()
