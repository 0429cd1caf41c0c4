"""Brings the plugins that a project enables to Claude Code."""
