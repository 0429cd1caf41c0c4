"""Watch the stored results, and show them in any editor."""
