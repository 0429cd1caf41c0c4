"""The language server speaks the protocol. `language` and `commands` do the work."""
