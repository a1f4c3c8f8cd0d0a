"""Loading a knowledge base, and putting a case to it."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from evshell.api import tables
from evshell.api.bundled import locate
from evshell.api.consultation import AnyAnswers, Consultation, parsed_answers
from evshell.api.options import InferenceOptions, ModeChoice, checked_options
from evshell.api.result import Result
from evshell.api.rule_file import RuleFile
from evshell.errors import Error
from evshell.language.reading import Includes, read_file, read_text

if TYPE_CHECKING:
    from evshell.api import explained


@dataclass(frozen=True, eq=False, repr=False)
class KnowledgeBase(RuleFile):
    """A checked, immutable set of frames, inputs and rules. Made by `load` or `loads`."""

    def infer(
        self, answers: AnyAnswers | None = None, **options: Unpack[InferenceOptions]
    ) -> Result:
        """Put one case, such as `{"fever": "yes", "cough": "dry @ 0.8", "temperature": 38.5}`.

        The options are `threshold` (above which a premise fires in the certainty-factor mode),
        `exact` (refuse rather than estimate), `seed` (of an estimate) and `progress`.
        Raises TotalConflict if the answers and rules leave no possibility.
        """
        checked_options(**options)  # before `consult` could take `mode` for its own
        result = self.consult(answers, **options).result
        result.inference.check()
        return result

    def consult(
        self,
        answers: AnyAnswers | None = None,
        mode: ModeChoice | None = None,
        **options: Unpack[InferenceOptions],
    ) -> Consultation:
        """Begin a consultation. Unlike `infer`, it accepts a case that is in total conflict."""
        return Consultation(self, checked_options(**options), parsed_answers(self, answers), mode)

    def resume(self, **options: Unpack[InferenceOptions]) -> Consultation:
        """The consultation that was saved in this file, or a new one if none was."""
        return self.consult(**options).open(self).without_history()

    def conflicts(
        self, answers: AnyAnswers | None = None, **options: Unpack[InferenceOptions]
    ) -> "explained.Conflict":
        """Who clashes with whom in one case, even one in total conflict, which `infer` refuses."""
        return self.consult(answers, **options).result.conflicts()

    batch = tables.batch
    evaluate = tables.evaluate

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        frames = len(self.frames)
        inputs = len(self.variables) - frames
        return (
            f"<KnowledgeBase{title}: frames {frames}, inputs {inputs}, rules {len(self.sources)}>"
        )


def load(path: str | os.PathLike[str], encoding: str | None = None) -> KnowledgeBase:
    """Read a `.ev` file, or a bundled knowledge base by its bare name."""
    found = locate(path)
    return KnowledgeBase.of(read_file(found, encoding), found.absolute())


def loads(text: str, *, include: Includes = True) -> KnowledgeBase:
    """Read a knowledge base from its text.

    `include` says what the text may include: any file (True), none (False), those under a folder,
    or only the texts in a mapping from file names.
    """
    if not isinstance(text, str):
        raise Error(f"loads takes text, not {type(text).__name__}; `load` reads a file")
    return KnowledgeBase.of(read_text(text, include=include))
