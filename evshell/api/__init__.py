"""All that a front end or a Python user can do. `knowledge_base.load` is the way in."""
