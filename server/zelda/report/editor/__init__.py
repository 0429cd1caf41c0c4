"""Words results for an editor's trees, tests, lenses and tabs."""
