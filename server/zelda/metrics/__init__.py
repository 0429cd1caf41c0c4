"""One module a metric, and the judge."""
