"""--format and -o, for the commands whose output can be handed to a class."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from evshell.api.teaching.handouts import write_text
from evshell.cli.options import replace_option
from evshell.render.document import Block
from evshell.render.formats import SUFFIXES, rendered
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text
from evshell.words import printable

Command = Callable[..., Any]


@dataclass(frozen=True)
class Output:
    form: str
    file: str | None
    chosen: bool  # by either option
    replace: bool

    @property
    def screen(self) -> Screen:
        return Screen.detect() if self.form == "text" and self.file is None else Screen()

    def handout(
        self, title: str, document: Iterable[Block], inputs: Iterable[str] = (), said: str = "{}"
    ) -> None:
        if self.form == "text":
            self.put(document_text(document, self.screen), inputs, said)
        else:
            self.put(rendered(self.form, title, document), inputs, said)

    def put(self, text: str, inputs: Iterable[str] = (), said: str = "{}") -> None:
        """All but text on the terminal is a file, and so UTF-8 even when it is piped."""
        if self.file is not None:
            plain = click.unstyle(text).rstrip("\n") + "\n"
            write_text(self.file, plain, inputs, replace=self.replace)
            show(f"Wrote {said.format(printable(self.file))}", err=True)
        elif self.form == "text":
            show(text)
        else:
            click.echo(text.rstrip("\n").encode(errors="backslashreplace"))


def output_options(**others: str) -> Callable[[Command], Command]:
    """The command receives one `output`. `others` are more formats, each named as its suffix.

    If it has --json, that arrives as the format `json`.
    """
    suffixes = SUFFIXES | {f".{form}": form for form in others}
    forms = click.Choice(list(dict.fromkeys(suffixes.values())), case_sensitive=False)
    remarks = "".join(f"`{form}` is {meaning}. " for form, meaning in others.items())

    def decorate(command: Command) -> Command:
        @click.option(
            "--format", "form", type=forms, help=f"{remarks}Default: by the file's suffix, or text."
        )
        @click.option("-o", "--output", "file", metavar="FILE", help="Write a handout here.")
        @replace_option
        @wraps(command)
        def with_output(form: str | None, file: str | None, replace: bool, **rest: Any) -> Any:
            if rest.pop("as_json", False):
                if form not in (None, "text", "json"):
                    raise click.UsageError("--format and --json are different outputs; choose one.")
                form = "json"
            chosen = form is not None or file is not None
            if rest.get("roster"):  # the output is a folder, whose name shows no format
                form = form or "html"
            output = Output(form or _form_of(file, suffixes), file, chosen, replace)
            return command(output=output, **rest)

        return with_output

    return decorate


def _form_of(file: str | None, suffixes: Mapping[str, str]) -> str:
    if file is None:
        return "text"
    suffix = Path(file).suffix.lower()
    if suffix not in suffixes:
        advice = " For a PDF, run pdflatex on a .tex file." * (suffix == ".pdf")
        names = ", ".join(suffixes)
        raise click.UsageError(f"End the file's name in {names}, or give --format.{advice}")
    return suffixes[suffix]


solution_option = click.option(
    "--solution/--no-solution", default=True, help="End the handout with the worked solutions."
)
