"""The shell's commands, a file for each group in `help`."""
