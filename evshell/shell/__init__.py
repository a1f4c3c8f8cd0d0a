"""The interactive shell: a session, one registry of commands, and the consoles that feed it."""
