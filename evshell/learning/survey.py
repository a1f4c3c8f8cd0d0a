"""The old name, until the benchmarks have moved."""

from evshell.learning.columns import describe_column

survey = describe_column
