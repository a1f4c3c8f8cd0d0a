"""evshell beside its peers: `python -m benchmarks`."""
