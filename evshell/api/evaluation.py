"""What `KnowledgeBase.evaluate` returns."""

from collections.abc import Iterable

from evshell.render.document import Block
from evshell.render.evaluation.document import evaluation_document
from evshell.render.evaluation.json import EvaluationData, evaluation_data
from evshell.render.formats import Renderable
from evshell.render.report.json import json_text
from evshell.render.terminal import Screen
from evshell.scoring import scoring


class Evaluation(scoring.Evaluation, Renderable):
    """A knowledge base's scores on labelled cases. It prints as `evshell evaluate` does."""

    def document(self) -> Iterable[Block]:
        return evaluation_document(self, Screen())

    def to_dict(self) -> EvaluationData:
        """What `evshell evaluate --json` prints, as plain data."""
        return evaluation_data(self)

    def to_json(self) -> str:
        return json_text(self.to_dict())
