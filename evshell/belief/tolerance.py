"""How far rounding may move a figure without changing what it means."""

TOLERANCE = 1e-9  # masses that sum to within this of 1 sum to 1; scores this close tie
