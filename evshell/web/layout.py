"""What stands around every screen. A page is one form, and every way on is one of its buttons.

So answers travel in the body of a request, never in an address that a log or a referrer could keep.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

from evshell.api.rule_file import RuleFile
from evshell.render.html import Html, tag
from evshell.translation import _, current_language
from evshell.web.visit import PASSED, Visit, encoded

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'"
)
# With no script, a static host would be sent the answers, so its forms may go nowhere.
_STATIC_POLICY = POLICY.replace("script-src 'self'", "script-src 'self' 'wasm-unsafe-eval'") + (
    "; manifest-src 'self'; form-action 'none'"
)


class Hosting(TypedDict):
    assets: str  # the folder of the style and the script
    runtime: NotRequired[str]  # Pyodide's folder, if the engine runs in the browser
    module: NotRequired[str]  # whose `respond` runs the site, if it is not a consultation


class View(NamedTuple):
    view: str  # the `go` that shows it again
    tab: str
    title: str  # it goes into the browser's history, so it tells nothing of the answers
    content: Sequence[str]
    then: str = "guide"  # where an answer leads
    status: int = 200


def go(view: str, *content: str, style: str = "button", **attributes: object) -> Html:
    """A button that leads to another screen, with whatever has been filled in on this one."""
    return tag("button", *content, name="go", value=encoded(view), class_=style, **attributes)


def heading(text: str, **attributes: object) -> Html:
    """The screen's one `h1`, which script gives the focus to."""
    return tag("h1", text, id="heading", tabindex=-1, dir="auto", **attributes)


def notice(text: str) -> Html:
    return tag("p", text, class_="notice", role="status")


def hidden(name: str, value: str) -> Html:
    return tag("input", type="hidden", name=name, value=value)


def title_of(kb: RuleFile) -> str:
    return kb.title or _("Consultation")


def page(visit: Visit, screen: View, hosting: Hosting, *, recording: bool) -> str:
    kb = visit.consultation.kb
    rest = "rest" if screen.tab == "questions" else None
    form = tag(
        "form",
        *(hidden(name, value) for name, value in visit.fields().items()),
        hidden("here", encoded(screen.view)),
        hidden("go", screen.then),
        # Enter presses a form's first button, which would otherwise be a tab.
        tag("button", name=rest, value=PASSED, class_="unseen", tabindex=-1, aria_hidden="true"),
        _header(visit, screen),
        tag("main", *map(notice, visit.notices), *screen.content),
        _footer(hosting, recording),
        id="page",
        method="post",
        autocomplete="off",
    )
    top = tag("head", *head(f"{screen.title} · {title_of(kb)}", hosting))
    engine = json.dumps(hosting) if "runtime" in hosting else None
    body = tag("body", *_messages(hosting), form, data_engine=engine)
    return f"<!DOCTYPE html>\n{tag('html', top, body, lang=current_language())}\n"


def head(title: str, hosting: Hosting, script: str = "page.js") -> list[Html]:
    assets = hosting["assets"]
    parts = [tag("meta", charset="utf-8")]
    if "runtime" in hosting:
        parts.append(tag("meta", http_equiv="Content-Security-Policy", content=_STATIC_POLICY))
        parts.append(tag("link", rel="manifest", href=f"{assets}/manifest.json"))
    return [
        *parts,
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("link", rel="icon", href=f"{assets}/icon.svg"),
        tag("link", rel="stylesheet", href=f"{assets}/page.css"),
        tag("script", type="module", src=f"{assets}/{script}"),
    ]


def _header(visit: Visit, screen: View) -> Html:
    tabs = {"questions": _("Questions"), "checklist": _("Checklist"), "result": _("Result")}
    buttons = (
        go(view, name, style="tab", aria_current="page" if view == screen.tab else None)
        for view, name in tabs.items()
    )
    name = tag("p", title_of(visit.consultation.kb), class_="site", dir="auto")
    return tag("header", tag("div", name, tag("nav", *buttons, aria_label=_("Ways to answer"))))


def _footer(hosting: Hosting, recording: bool) -> Html:
    if "runtime" in hosting:
        privacy = _("Your answers never leave this device.")
    elif recording:
        privacy = _("When you see a result, your answers are saved for the owner of this site.")
    else:
        privacy = _("Your answers are not stored.")
    return tag("footer", tag("p", privacy))


def _messages(hosting: Hosting) -> list[Html]:
    """Script shows one of these at a time, so that it needs no words of its own."""
    in_browser = "runtime" in hosting
    texts = {
        "working": _("Working…"),
        "loading": _("Getting ready. The first visit takes a little longer."),
        "failed": (
            _("This page could not load all that it needs. Connect, and reload it.")
            if in_browser
            else _("The site cannot be reached. Your answers are still here, so try again.")
        ),
    }
    parts = (tag("p", text, id=name, hidden="") for name, text in texts.items())
    messages = [tag("div", *parts, id="messages", role="status")]
    if in_browser:
        needed = _("This page works on your own device, so it needs JavaScript.")
        messages.append(tag("noscript", tag("p", needed, class_="notice")))
    return messages
