"""Pictures, drawn with matplotlib. Importing any module here needs the `plots` extra."""
