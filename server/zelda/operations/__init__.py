"""What a user can ask for, shared by the command and the language server."""
