import pytest

import evshell


def test_bayes_weighs_over_every_frame_that_a_proposition_mentions():
    """Pl of (x, y) is 1, 1, 1 and 0.5, however little the proposition says of y."""
    kb = evshell.loads("frame x frame y evidence x or y @ 0.5")
    result = kb.infer()
    assert result.probability("x") == pytest.approx(0.5)
    assert result.probability("x and y in {yes, no}") == pytest.approx(2 / 3.5)
