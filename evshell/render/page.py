"""One self-contained HTML page. Plain strings are escaped; only `Html` passes as it is.

page("Title", tag("h2", name), table(["rule", "mass"], rows, figures=[1]))
"""

from collections.abc import Collection, Iterable, Sequence

from evshell.render.html import Html as Html
from evshell.render.html import joined
from evshell.render.html import tag as tag

# A page can run no script and fetch nothing, whatever it holds.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """
:root { color-scheme: light dark; --ink: #1c2330; --faint: #5d6779; --paper: #fff;
  --panel: #f4f6fa; --line: #d9dee8; --accent: #2563b8; --good: #1a7f5a; --bad: #c2412d; }
@media screen and (prefers-color-scheme: dark) { :root { --ink: #e4e8f0; --faint: #9aa5b8;
  --paper: #14181f; --panel: #1d232d; --line: #333c4b; --accent: #78aef5; --good: #4cc79a;
  --bad: #f0836f; } }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 68rem; padding: 2rem 1.25rem 4rem; color: var(--ink);
  background: var(--paper); font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.75rem; line-height: 1.2; margin: 0 0 .4rem; }
h2 { font-size: 1.25rem; margin: 2.4rem 0 .6rem; padding-bottom: .25rem;
  border-bottom: 1px solid var(--line); }
h3 { font-size: 1rem; margin: 1.5rem 0 .4rem; }
p { max-width: 48rem; margin: .5rem 0; }
code, pre { font: .875em/1.45 ui-monospace, monospace; white-space: pre-wrap; }
pre { background: var(--panel); padding: .75rem 1rem; border-radius: 6px; }
.faint, figcaption { color: var(--faint); font-size: .9rem; }
.notice { background: var(--panel); border-left: 4px solid var(--bad); padding: .5rem .9rem; }
.scroll { overflow-x: auto; margin: .6rem 0; }
table { border-collapse: collapse; font-size: .925rem; }
th, td { padding: .3rem .75rem; text-align: left; vertical-align: top;
  border-bottom: 1px solid var(--line); }
thead th { color: var(--faint); font-weight: 600; vertical-align: bottom; }
.figure { text-align: right; font-variant-numeric: tabular-nums; }
td.figure { white-space: nowrap; }
.row { display: flex; flex-wrap: wrap; gap: 1rem 2rem; }
figure { margin: .5rem 0; }
svg, img { max-width: 100%; height: auto; }
svg text { fill: var(--faint); font-size: 12px; }
@media print { * { print-color-adjust: exact; } h2, h3 { break-after: avoid; }
  figure, tr { break-inside: avoid; } }
"""


def table(
    header: Sequence[str], rows: Iterable[Sequence[str]], figures: Collection[int] = ()
) -> Html:
    """The columns numbered in `figures` are set to the right."""

    def line(kind: str, cells: Sequence[str]) -> Html:
        styles = ("figure" if place in figures else None for place in range(len(cells)))
        return tag("tr", *(tag(kind, c, class_=s) for c, s in zip(cells, styles, strict=True)))

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", header)), body), class_="scroll")


def page(title: str, *body: str, style: str = "") -> str:
    """The whole document, headed by its title. `style` is more CSS, and never a user's text."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"{tag('title', title)}\n<style>{_STYLE}{style}</style>\n</head>\n<body>\n"
        + "\n".join(joined([part]) for part in (tag("h1", title), *body))
        + "\n</body>\n</html>\n"
    )
