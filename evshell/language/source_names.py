"""What a rule or a piece of evidence is called in a sentence."""

import re

from evshell.language.model import Source, numbers_needed
from evshell.language.phrasing import name_of, value_names
from evshell.language.propositions import TRUE, Is, conditions, mentioned
from evshell.translation import _, marked
from evshell.words import fold


def source_words(source: Source) -> str:
    """`rule chest`, `evidence at line 7`, or `the rule on "Yellow leaves"` for one named `G01`."""
    is_rule = source.premise != TRUE
    if _is_unnamed(source):
        message = marked("rule at {place}") if is_rule else marked("evidence at {place}")
        return _(message, place=given_name(source))
    if decoded := _decoded(source):
        message = marked("the rule {about}") if is_rule else marked("the evidence {about}")
        return _(message, about=decoded)
    message = marked("rule {name}") if is_rule else marked("evidence {name}")
    return _(message, name=given_name(source))


def source_name(source: Source) -> str:
    """For a box or a list of rules, where the word `rule` goes without saying."""
    return _decoded(source) or source.name


def given_name(source: Source) -> str:
    """Its name, of which evshell made some: `line 7`, `line 7 of FILE`, or `NAME, absent`."""
    name = source.name
    if source.ratio is not None and name.endswith(", absent"):
        name = _("{rule}, absent", rule=name.removesuffix(", absent"))
    if not _is_unnamed(source):
        return name
    number, _of, file = name.removeprefix("line ").partition(" of ")
    if file:
        return _("line {number} of {file}", number=number, file=file)
    return _("line {number}", number=number)


def _is_unnamed(source: Source) -> bool:
    return bool(source.span and source.name.startswith(f"line {source.span.line}"))


def _decoded(source: Source) -> str | None:
    """The name in words, if it is made of the codes of what the source reads or concludes."""
    read = (*mentioned(source.premise), *numbers_needed(source))
    meanings = {fold(v.name): _("on {name}", name=name_of(v)) for v in read if v.title != v.name}
    for claim in source.claims:
        for p in conditions(claim.conclusion):
            if isinstance(p, Is) and p.variable.title != p.variable.name:
                meanings.setdefault(
                    fold(p.variable.name), _("for {name}", name=name_of(p.variable))
                )
            if isinstance(p, Is) and p.variable.labels:
                side = marked("against {name}") if p.negated else marked("for {name}")
                names = value_names(p.variable)
                for value in p.variable.named(p.mask):
                    if names[value] != value:
                        meanings.setdefault(fold(value), _(side, name=names[value]))
    if whole := meanings.get(fold(source.name)):
        return whole
    # Within a longer name, only a word with letters and digits is surely a code.
    words = re.findall(r"[^\s_,:;()+&>/-]+", given_name(source))
    codes = [word for word in words if fold(word) in meanings and re.search(r"\d", word)]
    if not codes or (len(codes) == 1 and codes[0].isdigit() and codes[0] != words[0]):
        return None
    rest = [word for word in words if word not in codes and word not in ("for", "against")]
    remark = f" ({' '.join(rest)})" if rest else ""
    return " ".join(meanings[fold(code)] for code in codes) + remark
