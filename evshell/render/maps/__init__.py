"""What a run of `evshell map` shows: text, JSON, an overview and styles."""
