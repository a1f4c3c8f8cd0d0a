"""The calculus: frames, mass functions, rules of combination, transforms and measures."""
