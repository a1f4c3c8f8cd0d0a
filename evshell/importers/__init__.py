"""Knowledge from other formats, as rule files: symptom tables and Bayesian networks."""
