"""The workbench's one page. It holds every word that script shows, and nothing private."""

import json

from evshell.api.bundled import bundled
from evshell.api.editing import RuleText
from evshell.api.knowledge_base import load
from evshell.api.publishing import version_of
from evshell.api.teaching.reading import bundled_lessons, read_lesson
from evshell.render.html import Html, tag
from evshell.web.assets import STATIC, page_assets
from evshell.web.layout import Hosting, head
from evshell.web.workbench.site import example
from evshell.web.workbench.views import VIEWS

TITLE = "evshell workbench"
_NEW = """frame disease = {flu, cold}
input fever

rule hot: if fever then disease is flu @ 0.6
"""
_MESSAGES = {
    "loading": "Getting ready. The first visit takes a little longer.",
    "saved": "Saved.",
    "copied": "The link is copied. It holds these rules and answers.",
    "unreachable": "evshell cannot be reached. Your text is still here, and Download keeps a copy.",
    "costly": "That took too long, so it was stopped. Your text is safe.",
    "large": "This is past the workbench's limit of 1 MB.",
    "unkept": "This browser cannot keep your work. Download it before you leave.",
    "later": "Some work here was kept by a later evshell, and is left as it is.",
    "damaged": "This link is cut short or damaged, or is from a later evshell.",
    "changed": "Not saved: the file has been changed elsewhere.",
    "copy": "What you had typed is kept as a copy, under Files.",
    "restart": "Start this lesson again? Your answers to it will go.",
    "remove": "Remove this from the browser? It cannot be brought back.",
}


def assets() -> dict[str, bytes]:
    files = page_assets()
    own = {path.name: path.read_bytes() for path in sorted((STATIC / "workbench").iterdir())}
    style = files["page.css"] + own.pop("style.css")
    del files["page.js"]
    return files | {f"workbench/{name}": data for name, data in own.items()} | {"page.css": style}


def page(hosting: Hosting, opening: RuleText | None = None, file_key: str | None = None) -> str:
    """It starts on the file that script may ask for, or `opening`, or where the user left off."""
    first = opening or example("flu")
    setup = {
        "hosting": hosting,
        "first": {**first, "id": version_of(json.dumps(first))},
        "startsOnFirst": opening is not None,
        "fileKey": file_key,
        "fresh": {"name": "rules.ev", "text": _NEW, "includes": {}},
        "messages": _MESSAGES,
    }
    body = tag(
        "body",
        tag("div", tag("p", hidden=""), id="messages", role="status"),
        tag("noscript", tag("p", "The workbench needs JavaScript.", class_="notice")),
        _header(),
        tag("main", _bench(), _files(), _lessons(), _lesson()),
        _link_dialog(),
        data_setup=json.dumps(setup),
        data_screen="editor",
        class_="workbench",
    )
    top = tag("head", *head(TITLE, hosting, "workbench/main.js"))
    return f"<!DOCTYPE html>\n{tag('html', top, body, lang='en')}\n"


def _button(text: str, style: str = "button", **attributes: object) -> Html:
    return tag("button", text, type="button", class_=style, **attributes)


def _header() -> Html:
    screens = {"editor": "Editor", "results": "Results", "lessons": "Lessons", "files": "Files"}
    tabs = (_button(name, "tab", data_go=screen) for screen, name in screens.items())
    tools = tag(
        "div",
        tag("p", tag("strong", id="name"), " ", tag("small", "not saved", id="unsaved", hidden="")),
        _button("Save", "button primary", id="save", hidden=""),
        _button("Download", id="download"),
        _button("Link", id="share"),
        id="tools",
    )
    return tag("header", tag("h1", TITLE), tag("nav", *tabs, aria_label="Screens"), tools)


def _bench() -> Html:
    area = tag(
        "textarea",
        id="text",
        aria_label="Rules",
        aria_autocomplete="list",
        aria_controls="choices",
        aria_describedby="tally",
        autocapitalize="off",
        autocomplete="off",
        autocorrect="off",
        spellcheck="false",
    )
    sheet = tag("div", tag("div", id="lines", aria_hidden="true"), area, id="sheet")
    changed = tag(
        "div",
        tag("p", "This file has been changed elsewhere, so it will not be saved over."),
        _button("Load it, and keep mine as a copy", "link", id="reload"),
        id="changed",
        class_="notice",
        hidden="",
    )
    editor = tag(
        "section",
        changed,
        tag("div", sheet, id="scroller"),
        tag("ul", id="choices", role="listbox", aria_label="Completions", hidden=""),
        tag("div", tag("p", id="tally", role="status"), tag("ul", id="problems"), id="findings"),
        id="editor",
        class_="panel",
        aria_label="Editor",
    )
    views = (_button(name, "chip", data_view=view) for view, name in VIEWS.items())
    enlarge = _button("Enlarge", "link", id="enlarge", aria_pressed="false")
    figures = tag(
        "section",
        tag("div", *views, enlarge, class_="chips", role="group", aria_label="What to show"),
        tag(
            "p", "Nothing here is up to date until the rules have no error.", id="stale", hidden=""
        ),
        tag("div", tag("div", id="view", class_="document"), class_="scrolling", tabindex=0),
        id="figures",
        class_="panel",
        aria_label="Results",
    )
    answers = _inputs("answers", "Answers", _button("Clear", "link", id="clear"))
    return tag("div", editor, figures, answers, _inputs("masses", "Masses"), id="bench")


def _inputs(key: str, name: str, *buttons: Html) -> Html:
    top = tag("div", tag("h2", name), *buttons, class_="top")
    rows = tag("div", id=key, class_="scrolling")
    return tag("section", top, rows, id=f"{key}-panel", class_="panel", aria_label=name)


def _entry(name: str, about: str, *after: Html, **attributes: object) -> Html:
    words = tag("span", tag("b", name), " ", tag("small", about))
    return tag("li", tag("button", words, *after, class_="entry", **attributes))


def _files() -> Html:
    kept = tag("li", _button("", "entry"), _button("Remove", "link"), class_="kept")
    own = tag(
        "section",
        tag("h2", "Your work"),
        tag("p", "It is kept in this browser as you type. Download it to keep it elsewhere."),
        tag("ul", id="kept", class_="entries"),
        tag("template", kept, id="kept-entry"),
        tag("div", _button("New", id="new"), _button("Open a file…", id="open"), class_="actions"),
        tag("input", type="file", id="picker", multiple="", hidden=""),
        class_="card",
    )
    titles = {name: load(path).title or "" for name, path in bundled().items()}
    entries = (_entry(name, title, data_example=name) for name, title in titles.items())
    listing = tag("ul", *entries, class_="entries")
    examples = tag("section", tag("h2", "Examples"), listing, class_="card")
    return tag("div", own, examples, id="files", class_="column")


def _lessons() -> Html:
    entries = []
    for number, (name, path) in enumerate(bundled_lessons().items(), 1):
        lesson = read_lesson(path)
        title = f"{number}. {lesson.title}"
        entries.append(_entry(title, lesson.summary, tag("strong"), data_lesson=name))
    card = tag(
        "section", tag("h2", "Lessons"), tag("ul", *entries, class_="entries"), class_="card"
    )
    return tag("div", card, id="lessons", class_="column")


def _lesson() -> Html:
    field = tag(
        "input",
        type="text",
        id="line",
        autocomplete="off",
        autocapitalize="off",
        spellcheck="false",
    )
    typing = tag("div", field, tag("button", "Enter", class_="button primary"), class_="typing")
    helps = tag(
        "div",
        _button("Hint", "link asking", data_line_to_send="hint"),
        _button("Show me", "link asking", data_line_to_send="skip"),
        _button("Start again", "link", id="restart"),
        _button("To the editor", "link", id="take"),
        class_="helps",
    )
    form = tag("form", tag("label", id="prompt", for_="line"), typing, helps, id="reply")
    transcript = tag("div", id="transcript", class_="card document", role="log")
    return tag("div", transcript, form, id="lesson", class_="column")


def _link_dialog() -> Html:
    """For a browser that will not copy, as on a site without HTTPS."""
    field = tag("input", type="text", id="address", readonly="")
    label = tag("label", "Copy this link. It holds these rules and answers.", field)
    form = tag("form", label, tag("button", "Close", class_="button"), method="dialog")
    return tag("dialog", form, id="link", aria_label="Link")
