"""The JSON that programs rely on. Add to these models, but never rename or remove a key."""
