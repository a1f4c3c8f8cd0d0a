"""Taking a knowledge base elsewhere: its rules as one text, and a folder that holds a site."""

from hashlib import sha256

from evshell.api import saving
from evshell.api.knowledge_base import KnowledgeBase, loads
from evshell.api.rule_file import RuleFile
from evshell.io.files import AnyPath as AnyPath
from evshell.io.folders import write_folder as write_folder


def pack(kb: RuleFile) -> str:
    """The rules as one text, with included files and later changes written in place."""
    if len(kb.texts) == 1 and not kb.added:
        return next(iter(kb.texts.values()))
    return "".join(saving.flattened(kb))


def unpack(rules: str) -> KnowledgeBase:
    """It reads no file."""
    return loads(rules, include=False)


def version_of(rules: str) -> str:
    """Twelve hexadecimal digits, which change with any change to the text."""
    return sha256(rules.encode()).hexdigest()[:12]
