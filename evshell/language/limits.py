"""The limits on a knowledge base, as docs/language.md states them."""

FILE_BYTES = 16 << 20
ALL_BYTES = 64 << 20  # of included files, counting each copy
WORDS = 2_000_000  # and symbols, with all includes: each takes some 400 bytes once it is read
CHARACTERS = 20_000  # of one name or text
PREFIX = 500  # characters that copies, or a `from`, put before each name
INCLUDE_DEPTH = 50
INCLUDES = 10_000  # counting each copy
VALUES = 20_000  # of one frame or input: a bit mask for each takes memory as their number squared
ALL_VALUES = 100_000
PROBABILITIES = 4_000_000  # in all tables, counting each copy
DEPTH = 100  # of a proposition or expression, so that code may walk one by recursion
OPEN_SYMBOLS = 1_000  # on the parser's stack
LET_SIZE = 100_000  # terms in one `let`, written out
ALL_LET_SIZES = 1_000_000  # terms in all uses of lets, written out
ERRORS = 50  # reported at once
