"""Defines the project file and suites, finds them, and works out what a suite inherits."""
