"""Tables: cases in and columns out; scoring, importing and learning."""
