"""The old names, until their users have moved to `contributors`."""

from evshell.consult.explanations.contributors import Contributor as Witness
from evshell.consult.explanations.contributors import Contributors as Witnesses
from evshell.consult.explanations.contributors import Observation as Given

__all__ = ["Given", "Witness", "Witnesses"]
