"""Makes containers from a project's devcontainer.json."""
