"""The `zelda` command parses arguments and chooses exit codes. `commands` does the work."""
