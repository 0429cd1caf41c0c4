"""The `zelda` command: argument parsing and exit codes only."""
