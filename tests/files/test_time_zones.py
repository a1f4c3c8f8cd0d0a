import os
from pathlib import Path

import evshell

FAULTS = Path(__file__).parent.parent / "faults" / "tables"


def test_an_offset_as_a_zone_is_read_from_python_and_leaves_the_environment_alone():
    before = dict(os.environ)
    found = evshell.load(FAULTS / "clinic.ev").batch(FAULTS / "time_zone.parquet")
    assert set(found["status"]) == {"ok"}
    assert dict(os.environ) == before
