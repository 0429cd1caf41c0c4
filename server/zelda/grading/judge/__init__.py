"""Has a model rule on the work, from evidence that does not show the variant."""
