"""Statistics, comparisons and coverage of the set-up: pure functions of stored records."""
