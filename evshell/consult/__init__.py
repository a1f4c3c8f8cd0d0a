"""A consultation, its verdict, its explanations and its next question, as data."""
