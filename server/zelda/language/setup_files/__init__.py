"""Findings, completion and definitions in the agent's own set-up files, with or without a project.

Nothing here starts what a set-up names. The only program that it runs is git.
"""
