"""Loading a knowledge base, and putting a case to it."""

import os
from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from evshell.api.bundled import locate
from evshell.api.options import checked_options
from evshell.api.result import Result
from evshell.consult.inference import Inference
from evshell.errors import Error
from evshell.language.answers import parse_answers
from evshell.language.model import RuleBase
from evshell.language.reading import read_file, read_text

if TYPE_CHECKING:
    from evshell.api.result import Explained
    from evshell.consult.explanations.conflict import Conflict
    from evshell.scoring.scoring import Evaluation


class KnowledgeBase(RuleBase):
    """A checked, immutable set of frames, inputs and rules. Made by `load` or `loads`."""

    @classmethod
    def of(cls, rules: RuleBase) -> "KnowledgeBase":
        return cls(**{field.name: getattr(rules, field.name) for field in fields(RuleBase)})

    def infer(self, answers: Mapping[str, Any] | None = None, **options: Any) -> Result:
        """Put one case, such as `{"fever": "yes", "cough": "dry @ 0.8", "temperature": 38.5}`.

        The options are `threshold` (above which a premise fires in the certainty-factor mode),
        `exact` (refuse rather than estimate), `seed` (of an estimate) and `progress`.
        Raises TotalConflict if the answers and rules leave no possibility.
        """
        inference = self._inference(answers, options)
        inference.check()
        return Result(inference)

    def conflicts(
        self, answers: Mapping[str, Any] | None = None, **options: Any
    ) -> "Explained[Conflict]":
        """Who clashes with whom in one case, even one in total conflict, which `infer` refuses."""
        return Result(self._inference(answers, options)).conflicts()

    def _inference(self, answers: Mapping[str, Any] | None, options: dict[str, Any]) -> Inference:
        if answers is not None and not hasattr(answers, "items"):
            raise Error(f"answers are given as {{name: answer}}, not as {type(answers).__name__}")
        given = parse_answers(self, {} if answers is None else answers)
        return Inference(self, given, checked_options(**options))

    def batch(
        self,
        table: Any,
        mode: str = "ds",
        *,
        pignistic: bool = False,
        truth: str | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> Any:
        """Put many cases: a dict of arrays, a pandas or polars frame, or a file's path.

        The result is of the same kind (polars for a file): the table's own columns, then the
        figures, the verdicts and a `status`. A bad cell or a total conflict marks its row.
        The column `truth` is never read as answers. `scheduler` is a Dask cluster's address.
        With a file, `output=PATH` streams the results there and returns a summary, and `encoding`
        and `sheet` say how to read it. The other options are those of `infer`.
        """
        from evshell.api.tables import batch

        return batch(self, table, mode, pignistic, truth, scheduler, **options)

    def evaluate(
        self,
        table: Any,
        truth: str,
        mode: str = "ds",
        *,
        frame: str | None = None,
        against: "KnowledgeBase | None" = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> "Evaluation":
        """Score the verdicts on a table, as for `batch`, whose column `truth` holds the labels.

        `frame` names the frame that they are values of, and `against` is an earlier version.
        """
        from evshell.api.tables import evaluate

        return evaluate(self, table, truth, mode, frame, against, scheduler, **options)

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        frames = sum(variable.kind == "frame" for variable in self.variables.values())
        inputs = len(self.variables) - frames
        return (
            f"<KnowledgeBase{title}: frames {frames}, inputs {inputs}, rules {len(self.sources)}>"
        )


def load(path: str | os.PathLike[str], encoding: str | None = None) -> KnowledgeBase:
    """Read a `.ev` file, or a bundled knowledge base by its bare name."""
    return KnowledgeBase.of(read_file(locate(path), encoding))


def loads(text: str) -> KnowledgeBase:
    """Read a knowledge base from its text."""
    if not isinstance(text, str):
        raise Error(f"loads takes text, not {type(text).__name__}; `load` reads a file")
    return KnowledgeBase.of(read_text(text))
