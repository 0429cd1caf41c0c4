"""Each standard LSP feature has a file, whose `register` adds it to the server."""
