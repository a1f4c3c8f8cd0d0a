"""Reasoning with uncertain evidence: rules, exact Dempster-Shafer inference, and explanations."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from evshell.errors import Error, LimitError, TotalConflict

if TYPE_CHECKING:
    from evshell.api.building import Draft, import_file, learn
    from evshell.api.knowledge_base import KnowledgeBase, load, loads
    from evshell.api.maps import Layers
    from evshell.api.result import Result
    from evshell.belief.combination import combine, generalised_bayes
    from evshell.belief.frame import Frame
    from evshell.belief.mass import Mass
    from evshell.consult.verdict import Verdict

__version__ = "0.1.0"
__all__ = [
    "Draft",
    "Error",
    "Frame",
    "KnowledgeBase",
    "Layers",
    "LimitError",
    "Mass",
    "Result",
    "TotalConflict",
    "Verdict",
    "combine",
    "generalised_bayes",
    "import_file",
    "learn",
    "load",
    "loads",
]

# Imported on first use, so that `evshell --help` and users of Mass alone load no parser.
_HOMES = {
    "Draft": "api.building",
    "Frame": "belief.frame",
    "KnowledgeBase": "api.knowledge_base",
    "Layers": "api.maps",
    "Mass": "belief.mass",
    "Result": "api.result",
    "Verdict": "consult.verdict",
    "combine": "belief.combination",
    "generalised_bayes": "belief.combination",
    "import_file": "api.building",
    "learn": "api.building",
    "load": "api.knowledge_base",
    "loads": "api.knowledge_base",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evshell' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"evshell.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def _mass_html(mass: "Mass") -> str:
    from evshell.render.html import document_cell
    from evshell.render.report_document import mass_blocks

    return document_cell(tuple(mass_blocks(mass)))


# The calculus knows nothing of the views, so a notebook is told here how to show a Mass.
if "IPython" in sys.modules and (_notebook := sys.modules["IPython"].get_ipython()):
    _html = _notebook.display_formatter.formatters["text/html"]
    _html.for_type_by_name("evshell.belief.mass", "Mass", _mass_html)
