"""The words for yes, no and unknown in the languages that `language` can name."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Locale:
    """Folded words. The first of each kind is the one that evshell itself writes."""

    yes: tuple[str, ...]
    no: tuple[str, ...]
    unknown: tuple[str, ...]


def _locale(yes: str, no: str, unknown: str) -> Locale:
    return Locale(*(tuple(words.split(", ")) for words in (yes, no, unknown)))


LOCALES = {
    "en": _locale("yes", "no", "unknown"),
    "id": _locale("ya, iya, ada, benar", "tidak, tdk, tidak ada, bukan, t", "tidak tahu"),
    "ms": _locale("ya, ada, benar", "tidak, tiada, bukan", "tidak tahu"),
    "es": _locale("sí, si, s, verdadero", "no, falso", "no sé, no se, desconocido"),
    "pt": _locale("sim, s, verdadeiro", "não, nao, falso", "não sei, desconhecido"),
    "fr": _locale("oui, vrai", "non, faux", "inconnu, je ne sais pas"),
    "de": _locale("ja, j, wahr", "nein, falsch", "unbekannt"),
}


def locale_of(language: str) -> Locale:
    """For a tag such as `id` or `es-MX`; English for a language that is not listed."""
    return LOCALES.get(language.partition("-")[0].lower(), LOCALES["en"])
