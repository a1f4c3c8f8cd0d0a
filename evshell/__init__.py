"""Reasoning with uncertain evidence: rules, exact Dempster-Shafer inference, and explanations."""

from importlib import import_module
from typing import TYPE_CHECKING

from evshell.errors import Error as Error
from evshell.errors import LimitError as LimitError
from evshell.errors import TotalConflict as TotalConflict

__version__ = "0.2.0"

# A type checker reads the first branch, and so refuses a name that is not there.
if TYPE_CHECKING:
    from evshell.api.building import Draft as Draft
    from evshell.api.building import learn as learn
    from evshell.api.consultation import Consultation as Consultation
    from evshell.api.history import History as History
    from evshell.api.importing import import_file as import_file
    from evshell.api.knowledge_base import KnowledgeBase as KnowledgeBase
    from evshell.api.knowledge_base import load as load
    from evshell.api.knowledge_base import loads as loads
    from evshell.api.maps import Layers as Layers
    from evshell.api.result import Result as Result
    from evshell.api.sites import learn_sites as learn_sites
    from evshell.api.teaching.classes import class_sheets as class_sheets
    from evshell.api.teaching.exercises import Exercise as Exercise
    from evshell.api.teaching.exercises import exercise as exercise
    from evshell.api.teaching.marking import Marks as Marks
    from evshell.api.teaching.marking import mark as mark
    from evshell.belief.combination import combine as combine
    from evshell.belief.combination import generalised_bayes as generalised_bayes
    from evshell.belief.frame import Frame as Frame
    from evshell.belief.mass import Mass as Mass
    from evshell.consult.verdict import Verdict as Verdict
    from evshell.web.publishing import publish as publish
    from evshell.web.server import serve as serve
    from evshell.web.server import web_app as web_app
    from evshell.web.server import workbench as workbench
else:
    # Imported on first use, so that `evshell --help` and users of Mass alone load no parser.
    _MODULES = {
        "Consultation": "api.consultation",
        "Draft": "api.building",
        "Exercise": "api.teaching.exercises",
        "Frame": "belief.frame",
        "History": "api.history",
        "KnowledgeBase": "api.knowledge_base",
        "Layers": "api.maps",
        "Marks": "api.teaching.marking",
        "Mass": "belief.mass",
        "Result": "api.result",
        "Verdict": "consult.verdict",
        "class_sheets": "api.teaching.classes",
        "combine": "belief.combination",
        "exercise": "api.teaching.exercises",
        "generalised_bayes": "belief.combination",
        "import_file": "api.importing",
        "learn": "api.building",
        "learn_sites": "api.sites",
        "load": "api.knowledge_base",
        "loads": "api.knowledge_base",
        "mark": "api.teaching.marking",
        "publish": "web.publishing",
        "serve": "web.server",
        "web_app": "web.server",
        "workbench": "web.server",
    }
    __all__ = ["Error", "LimitError", "TotalConflict", *_MODULES]

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'evshell' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"evshell.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *__all__})
