"""A slow, obvious second implementation of the language's meaning, and knowledge bases for it.

It shares no code with evshell: it builds its own syntax and prints it as `.ev` text.
"""

from twin.generator import SHAPES, generate
from twin.model import Model

__all__ = ["SHAPES", "Model", "generate"]
