import random

import pytest

from evshell.language.answer_lines import parse_line
from evshell.language.answers import parse_answer
from evshell.language.model import Answer
from evshell.language.reading import read_proposition, read_text
from evshell.language.tokens import KEYWORDS
from evshell.language.writing import quote, quote_text, write_answer, write_proposition

PIECES = [
    *sorted(KEYWORDS),
    *'"\\\n\r\t #{}@|=,é发\x1b\x00\u202e\ud800-.',
    "\\n",
    "\\u{41}",
    "1",
    "cf",
]


def test_any_text_survives_as_a_name_a_value_and_a_note():
    rng = random.Random(1)
    for _ in range(400):
        text = "".join(rng.choices(PIECES, k=rng.choice([1, 1, 2, 5])))
        if not text.strip():
            continue
        name = quote(text)
        assert name.isprintable()
        kb = read_text(
            f'frame {name} = {{{name}, z}} ask "?" note {name} is {name}: {quote_text(text)}'
        )
        frame = kb.variables[text]
        assert (frame.values[0], kb.notes[0].text) == (text, text)
        assert read_proposition(kb, kb.queries[0].text).proposition == kb.queries[0].proposition
        for answer in (Answer(1), Answer(3, 0.1 + 0.2), None):
            written = write_answer(frame, answer)
            assert parse_answer(kb, frame, written) == answer
            assert parse_line(kb, f"{name} = {written}") == {text: answer}


@pytest.mark.parametrize(
    "text",
    [
        'a and (not b or g is -1) or d is not "in" or d in {x, "in"}',
        "t - (u - 1) / (2 * t) >= -u and t != 1e-09",
        "not (g + h = 1) and ramp(t, 0, -(u + 1)) > 0.9",
        "g not in {-1, 0} or a is no or min(t, u, 1) * -0.5 < 1",
    ],
)
def test_propositions_are_written_as_they_are_read(text):
    head = (
        "frame a input b frame d = {x, in, z} frame g = {-1..1} frame h = {0, 1} number t number u"
    )
    assert write_proposition(read_text(f"{head} if {text} then a").sources[0].premise) == text
