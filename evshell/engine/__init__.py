"""Inference: a rule base and a block of cases in, figures out."""
