"""What a user can ask for. The `zelda` command and the language server share it."""
