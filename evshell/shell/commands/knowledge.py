"""Commands on the knowledge base and its files."""

import os
import re
from contextlib import suppress
from pathlib import Path

from evshell.api import knowledge_base
from evshell.api.phrases import blocks_open, on_one_line, quote, source_words, uncommented
from evshell.errors import Error
from evshell.render.document import Listing, Paragraph
from evshell.render.messages import diagnostic_text
from evshell.render.questions import MOST_GOALS
from evshell.render.wording import counted
from evshell.shell.loop import Shell
from evshell.shell.registry import REPLACE, Registry
from evshell.shell.status import say_status
from evshell.words import in_words

commands = Registry[Shell]()
GROUP = "The knowledge base"


def _contents(shell: Shell) -> str:
    kb = shell.consultation.kb
    counts = {"frame": len(kb.frames), "question": len(kb.questions), "rule": len(kb.sources)}
    return ", ".join(counted(count, noun) for noun, count in counts.items())


def introduce(shell: Shell) -> None:
    now, kb = shell.consultation, shell.consultation.kb
    if kb.title:
        shell.tell(kb.title, "strong")
    resumed = f" Resumed with {counted(len(now.given), 'answer')}." if now.given else ""
    shell.tell(f"{_contents(shell)}.{resumed}")
    if kb.priors and "bayes" not in now.modes:
        shell.tell("It has priors, which count only in `mode bayes`.")
    if (goals := len({query.whole for query in kb.queries})) > MOST_GOALS:
        shell.tell(f"It reports on {goals:,} things; `focus FRAME` picks one to diagnose.")


def _unquoted(argument: str) -> str:
    quoted = len(argument) > 1 and argument[0] == argument[-1] and argument[0] in "\"'"
    return os.path.expanduser(argument[1:-1] if quoted else argument)


@commands.command("rules [NAME]", GROUP, "rule")
def rules(shell: Shell, argument: str) -> None:
    """List the rules: all, one, or those that mention a name."""
    kb = shell.consultation.kb
    found = kb.rules_about(_unquoted(argument)) if argument else kb.sources
    # A rule that does not spell out its name is given it, so that it can be changed or deleted.
    texts = (
        s.text if s.name in s.text or quote(s.name) in s.text else f"{s.text}  # {s.name}"
        for s in found
    )
    listing = Listing("\n".join(texts), 0, rules=True)
    shell.show(listing if found else Paragraph("There are no rules."))


@commands.command("add STATEMENT", GROUP, "statement")
def add(shell: Shell, argument: str) -> None:
    """Add a statement. Only `query` needs the word `add`.

    Any statement of the language can be typed, such as `frame disease = {flu, cold}`,
    `input fever` or `if fever then disease is flu @ 0.6`. A final backslash continues the line.
    After `begin NAME`, lines are gathered up to `end NAME`.
    """
    with suppress(EOFError):
        while blocks_open(argument):
            argument += "\n" + shell.read("...> ")
    before = shell.consultation.kb
    shell.consultation = shell.consultation.add(argument)
    shell.tell(f"Added. Now {_contents(shell)}.")
    if len(shell.consultation.kb.sources) > len(before.sources):
        say_status(shell)


@commands.command("change RULE", GROUP, "rule")
def change(shell: Shell, argument: str) -> None:
    """Rewrite a rule, starting from its present text.

    `change hot: if fever then flu @ 0.7` does it in one line. A rule with no name goes by its
    place, such as `line 12`. `undo` takes the change back, and `save` keeps it.
    """
    now = shell.consultation
    found = re.fullmatch(r"(.+?):\s*((?:if|rule|evidence)\b.*)", argument, re.IGNORECASE)
    rule = now.kb.rule(_unquoted(found[1].strip() if found else argument))
    try:
        statement = found[2] if found else shell.read("change> ", draft=on_one_line(rule.text))
    except EOFError:
        statement = ""
    if not uncommented(statement):
        raise Error("the rule is unchanged; `delete` removes one")
    shell.consultation = now.change_rule(rule.name, statement)
    shell.tell(f"Changed {source_words(rule)}.")
    say_status(shell)


@commands.command("delete RULE", GROUP, "rule")
def delete(shell: Shell, argument: str) -> None:
    """Remove a rule. `undo` brings it back."""
    rule = shell.consultation.kb.rule(_unquoted(argument))
    shell.consultation = shell.consultation.delete_rule(rule.name)
    shell.tell(f"Deleted {source_words(rule)}. Now {_contents(shell)}.")
    say_status(shell)


@commands.command("check", GROUP)
def check(shell: Shell, _: str) -> None:
    """Look for likely mistakes in the rules."""
    kb = shell.consultation.kb
    warnings = kb.lint()
    for warning in warnings:
        shell.say(diagnostic_text(warning.text) + "\n")
    found = counted(len(warnings), "warning") if warnings else "no problems"
    shell.tell(f"{counted(len(kb.sources), 'rule')}, {found}.")


@commands.command("load KB", GROUP, "file")
def load(shell: Shell, argument: str) -> None:
    """Open a file, a bundled name or a saved consultation."""
    before, name = shell.consultation, _unquoted(argument)
    shell.consultation = before.open(knowledge_base.load(name, shell.encoding), f"loading {name}")
    for remark in shell.consultation.kb.remarks:
        shell.console.warn(shell.screen.wrap(remark))
    introduce(shell)
    if before.kb.added not in shell.safe:
        shell.tell("The statements that you typed were not saved; `undo` brings them back.")
    if shell.consultation.given:
        say_status(shell)


@commands.command("reload", GROUP)
def reload(shell: Shell, _: str) -> None:
    """Read the file again; answers and typed statements stay."""
    shell.consultation, misfits = shell.consultation.reload()
    shell.tell(f"Reloaded: {_contents(shell)}.")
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
    rest = f" {argument} ".replace(f" {REPLACE} ", " ").strip()
    name = _unquoted(rest)
    if not name or not name.isprintable():
        raise Error("`save` needs the name of a file")
    special = os.path.exists(name) and not os.path.isfile(name)  # refused below, by its own name
    name += ".ev" * (not Path(name).suffix and not special)
    now, path = shell.consultation, Path(os.path.realpath(name))
    own = path in shell.saved and path.is_file() and path.read_bytes() == shell.saved[path]
    saved = now.save(name, replace=own or rest != argument)
    shell.consultation = saved.consultation
    shell.saved[path] = path.read_bytes()
    shell.safe.add(now.kb.added)
    shell.tell(f"Saved {counted(len(now.given), 'answer')} and the knowledge base to {name}.")
    if saved.failing:
        shell.tell(f"Cases that no longer hold are kept as comments: {in_words(saved.failing)}.")
