"""An explanation as Python users meet it."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from evshell.consult.inference import Inference
from evshell.render.formats import Renderable

if TYPE_CHECKING:
    from evshell.consult.explanations import (
        bayes,
        combinations,
        compare,
        conflict,
        influence,
        sensitivity,
        steps,
        subsets,
        why,
        whynot,
    )
    from evshell.consult.explanations.base import Explanation
    from evshell.render.document import Document

T = TypeVar("T", bound="Explanation", covariant=True)


@dataclass(frozen=True, repr=False)
class Explained(Renderable, Generic[T]):
    """An explanation that prints as its text. The fields of `data` can be read off it directly."""

    data: T
    _inference: Inference = field(compare=False)

    def document(self) -> "Document":
        """Its headings, paragraphs and tables."""
        from evshell.render.explanations import explanation_document

        return explanation_document(self.data)

    def to_dict(self) -> Any:
        """What `--json` prints, as dictionaries and lists."""
        from evshell.render.explanations.data import explanation_json

        return explanation_json(self.data, self._inference)

    def to_json(self) -> str:
        from evshell.render.report.json import json_text

        return json_text(self.to_dict())

    def __repr__(self) -> str:
        return str(self)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(each.name for each in fields(self.data))]

    if not TYPE_CHECKING:  # a type checker that saw this would accept any name

        def __getattr__(self, name):
            if name == "data" or name.startswith("_"):
                raise AttributeError(name)
            return getattr(self.data, name)


# These tell a type checker which fields each kind of explanation passes on.
if TYPE_CHECKING:

    class Why(Explained[why.Why], why.Why): ...

    class Influence(Explained[influence.Influence], influence.Influence): ...

    class WhyNot(Explained[whynot.WhyNot], whynot.WhyNot): ...

    class Steps(Explained[steps.Steps], steps.Steps): ...

    class BayesSteps(Explained[bayes.BayesSteps], bayes.BayesSteps): ...

    class CertaintySteps(Explained[compare.CertaintySteps], compare.CertaintySteps): ...

    class Subsets(Explained[subsets.Subsets], subsets.Subsets): ...

    class Conflict(Explained[conflict.Conflict], conflict.Conflict): ...

    class Comparison(Explained[compare.Comparison], compare.Comparison): ...

    class Sensitivity(Explained[sensitivity.Sensitivity], sensitivity.Sensitivity): ...

    class Combinations(Explained[combinations.Combinations], combinations.Combinations): ...
