"""Moved to `evshell.translation`."""

from evshell.translation import _ as _
from evshell.translation import counted as counted
from evshell.translation import current_language as current_language
from evshell.translation import language as language
from evshell.translation import languages as languages
from evshell.translation import marked as marked
