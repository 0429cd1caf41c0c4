"""Plans, follows and cancels runs, and derives their status."""
