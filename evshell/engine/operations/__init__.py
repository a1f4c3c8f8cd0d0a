"""What callers ask of grounded evidence: `solve`, `vary`, `marginal` and `gradient`."""
