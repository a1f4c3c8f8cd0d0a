"""Lines that keep their breaks and spaces, such as rules or what the shell printed."""

from evshell.views.explanations.document import Paragraph
from evshell.views.terminal import printable_lines


class Listing(Paragraph):
    @property
    def lines(self) -> list[str]:
        return printable_lines(self.text).split("\n")

    @property
    def indented(self) -> str:
        return "\n".join(f"    {line}".rstrip() for line in self.lines)
