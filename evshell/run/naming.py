"""The ways in which a sheet may write a variable or a value: by its name, its label, or both."""

import re
from collections.abc import Iterable, Mapping

from evshell.errors import Error
from evshell.io.layout import loose_name
from evshell.language.variables import Variable
from evshell.words import listed, shown

_PUNCTUATION = re.compile(r"[()\[\]:,*¿\u2013]|\.(?!\d)|(?<=^\d)\.0$|(?<=^\d\d)\.0$")


class NameFinder:
    """Finds a name from any of its spellings. `titles` holds each name's label and question."""

    def __init__(self, titles: Mapping[str, Iterable[str | None]]) -> None:
        self._names = set(titles)
        self._by_name: dict[str, list[str]] = {}
        self._by_title: dict[str, list[str]] = {}
        for name, own in titles.items():
            self._by_name.setdefault(spelling_key(name), []).append(name)
            texts = [form for text in own if text for form in (text, text.rstrip("? "))]
            texts += [form for text in texts for form in (f"{name} {text}", f"{text} {name}")]
            for key in set(map(spelling_key, texts)):
                self._by_title.setdefault(key, []).append(name)

    @classmethod
    def of(cls, variables: Iterable[Variable]) -> "NameFinder":
        return cls({variable.name: (variable.label, variable.ask) for variable in variables})

    def find(self, text: str) -> str | None:
        if text in self._names:
            return text
        key = spelling_key(text)
        names = self._by_name.get(key) or self._by_title.get(key)
        if names and len(names) > 1:
            raise Error(f"{shown(text)} could be any of {listed(names)}")
        return names[0] if names and key else None


def spelling_key(text: str) -> str:
    """The same for `Skin rash`, ` skin_ rash.` and `(skin-rash)`."""
    return loose_name(_PUNCTUATION.sub(" ", text))


def spellings_of(variables: Iterable[Variable]) -> list[str]:
    """The headings to look for in a file."""
    texts = [text for v in variables for text in (v.name, v.label, v.ask) if text]
    return [*texts, *(text.rstrip("? ") for text in texts)]


def called(variable: Variable) -> str:
    """In a message: by its title, and by its name too, since a sheet may have either."""
    if variable.title == variable.name:
        return shown(variable.name)
    return f"{shown(variable.title)} ({shown(variable.name)})"
