"""The arithmetic that routes are written in.

A route only adds, multiplies and rearranges arrays whose last axis is the cases. It therefore runs
unchanged on floats, on `Wide` numbers that cannot underflow, on a `Tape` that differentiates, and
on the symbols that unroll it into a `StraightLineProgram`.
"""
