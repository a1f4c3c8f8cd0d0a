"""The marks that people write for yes and no, alike in answers, case sheets and imported tables."""

TICKS = frozenset("✓✔☑✅√🗸⭕")
CROSSES = frozenset("✗✘❌✖✕☐")

# These are marks only in a table, where the other cells help to tell what they mean.
TYPED_TICKS = frozenset(["v", "+", "checked", "ü"])  # `ü` is a tick in the font Wingdings
FILLED = frozenset("☒●•")  # yes, though an `x` beside them is not thereby a no
DASHES = frozenset("-\u2013\u2014")
TIMES = "\u00d7"
# Alone or beside crosses it is yes. Beside another mark for yes, it may be an empty button.
CIRCLE = "○"


def circle_is_in_doubt(marks: set[str]) -> bool:
    return CIRCLE in marks and not marks.isdisjoint({*TICKS, *TYPED_TICKS, *FILLED, "x"})
